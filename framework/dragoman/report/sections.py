"""The pieces that a report is made of, whatever the experiment."""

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
    if_empty: str = ""  # what to say when there is nothing to show; without it, the section goes


@dataclass(repr=False)
class Report:
    """What `page.render` and `terminal.show` take."""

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
    """A relative change and its interval, as two cells."""
    low, high = summary.get("interval") or (None, None)
    both = "–" if high is None else f"{percent(low)} to {percent(high)}"
    return [percent(summary.get("change")), both]


def span(summary: dict[str, Any]) -> tuple[float, float, float] | None:
    """A relative change between the ends of its interval, as a row of `Intervals`."""
    if (value := summary.get("change")) is None:
        return None
    low, high = summary.get("interval") or (value, value)
    return low, value, high


def excerpt(text: str, most: int = 160) -> str:
    """On one line, and cut between words unless that would lose half of it."""
    if len(text := " ".join(text.split())) <= most:
        return text
    space = text.rfind(" ", most // 2, most)
    return text[: space if space > 0 else most - 1] + "…"
