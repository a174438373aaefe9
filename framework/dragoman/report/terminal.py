"""A report in the terminal."""

import re

from rich import box
from rich.console import Console
from rich.table import Table

from dragoman.report.sections import Report

MOST_ROWS = 16
# Users' text must not steer the terminal, nor reverse the figures beside it.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def show(report: Report) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for note in report.notes:
        console.print(_plain(note), soft_wrap=True)
    for section in report.sections:
        if not (section.headline and section.rows):
            continue
        table = Table(title=_plain(section.title), title_justify="left", box=box.SIMPLE_HEAD)
        for i, column in enumerate(map(_plain, section.columns)):
            text = i in section.text_columns
            table.add_column(column, justify="left" if text else "right", no_wrap=not text or not i)
        for row in section.rows[:MOST_ROWS]:
            table.add_row(*map(_plain, row))
        if len(section.rows) > MOST_ROWS:
            table.caption = f"{len(section.rows) - MOST_ROWS} more in the report"
        console.print(table)
    if report.files:
        console.print(_plain("Wrote " + ", ".join(map(str, report.files))), soft_wrap=True)


def _plain(text: str) -> str:
    return _CONTROL.sub(" ", text)
