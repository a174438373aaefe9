"""The structure of a report, and the formatting of its numbers and text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dragoman.report.figures import Figure

DEMO_NOTE = "The demo corpus is small and model-written: its figures are no benchmark."


@dataclass
class Section:
    """A table, a figure or both. A table that is a `headline` is shown in the terminal too."""

    title: str
    columns: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    caption: str = ""
    headline: bool = False
    text_columns: tuple[int, ...] = (0,)  # the others hold numbers
    # A costly figure is a function, which is called only when the page is written.
    figure: Figure | Callable[[], Figure | None] | None = None
    if_empty: str = ""  # shown in place of an empty section, which is otherwise left out


@dataclass(repr=False)
class Report:
    """An experiment's results, ready for `page.render` or `terminal.show`."""

    title: str
    notes: list[str]
    sections: list[Section]
    signature: str
    files: list[Path] = field(default_factory=list, kw_only=True)  # listed in the terminal


def number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:z,.{digits}f}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:+z.1%}".replace("-", "−")


def change(summary: dict[str, Any]) -> list[str]:
    """Format a relative change and its confidence interval as two table cells."""
    low, high = summary.get("interval") or (None, None)
    both = "–" if high is None else f"{percent(low)} to {percent(high)}"
    return [percent(summary.get("change")), both]


def change_interval(summary: dict[str, Any]) -> tuple[float, float, float] | None:
    """Return a relative change as (low, value, high), which is a row of `Intervals`."""
    if (value := summary.get("change")) is None:
        return None
    low, high = summary.get("interval") or (value, value)
    return low, value, high


def excerpt(text: str, limit: int = 160) -> str:
    """Shorten a text to one line of `limit` characters, cutting between words if possible."""
    if len(text := " ".join(text.split())) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit)
    return text[: space if space > 0 else limit - 1] + "…"
