"""A report as one HTML file that works offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from dragoman.report.sections import Report


def render(report: Report) -> str:
    loader = PackageLoader("dragoman.report", "templates")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return templates.get_template("report.html").render(report=report)
