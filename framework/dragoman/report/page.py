"""A result as one HTML file that works offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from dragoman.experiments.result import Result


def render(result: Result) -> str:
    loader = PackageLoader("dragoman.report", "templates")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return templates.get_template("report.html").render(result=result)
