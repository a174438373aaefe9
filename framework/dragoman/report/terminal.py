"""Prints a report in the terminal."""

import re

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from dragoman.report.sections import Report, Section

MAX_ROWS = 16
# Control and bidi characters in users' text could drive the terminal, or reorder a row's figures.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def show(report: Report) -> None:
    """Print a report's conclusion, notes and headline tables, and the files written."""
    console = _console()
    for note in filter(None, [*report.conclusion.split("\n"), *report.notes]):
        show_line(note)
    for section in report.sections:
        if section.headline and section.rows:
            console.print(_table(section, console.width), crop=False)
    if report.files:
        show_line("Wrote " + ", ".join(map(str, report.files)))


def show_line(text: str) -> None:
    _console().print(_printable(text), soft_wrap=True)


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def _table(section: Section, width: int) -> Table:
    """Build a table that wraps text between words, and overflows rather than cut a word."""
    title = _printable(section.title)
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, collapse_padding=True)
    rows = [list(map(_printable, row)) for row in section.rows[:MAX_ROWS]]
    narrowest = 2  # the box's edges
    for i, cells in enumerate(zip(map(_printable, section.columns), *rows, strict=True)):
        text = i in section.text_columns
        wraps = text and i > 0 and any(" " in cell for cell in cells)
        unbroken = " ".join(cells).split() if wraps else cells
        table.add_column(
            cells[0],
            justify="left" if text else "right",
            no_wrap=not wraps,
            overflow="fold",
        )
        narrowest += max(map(cell_len, unbroken), default=0) + 2  # with a space and a divider
    if narrowest > width:
        table.width = narrowest
    for row in rows:
        table.add_row(*row)
    if len(section.rows) > MAX_ROWS:
        table.caption = f"{len(section.rows) - MAX_ROWS} more in the report"
    return table


def _printable(text: str) -> str:
    return _CONTROL.sub(" ", text)
