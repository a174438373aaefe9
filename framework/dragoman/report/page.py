"""Renders a report as one HTML file that works offline."""

import base64
import hashlib
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from dragoman.report.sections import Report


def render(report: Report) -> str:
    """Return a report's HTML, with its styles, scripts and images inlined."""
    loader = PackageLoader("dragoman.report", "templates")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )

    def inline(*names: str) -> str:
        return "\n".join(loader.get_source(templates, name)[0] for name in names)

    drawn = (replace(s, figure=s.figure()) if callable(s.figure) else s for s in report.sections)
    script = inline("page.js", "cards.js", "map.js", "labels.js", "replay.js")
    page = templates.get_template("report.html").render(
        report=report,
        sections=[s for s in drawn if s.rows or s.figure or s.if_empty],
        style=inline("page.css", "figures.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace").decode()  # JSON can spell a lone surrogate; UTF-8 cannot
