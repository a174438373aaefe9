"""The pieces that a report is made of, whatever the experiment."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DEMO_NOTE = "The demo corpus is small and model-written: its figures are no benchmark."


@dataclass
class Curve:
    """A line through points whose coordinates are both shares, from 0 to 1."""

    x: str
    y: str
    points: list[tuple[float, float]]


@dataclass
class Intervals:
    """A forest plot beside a table: (low, value, high) for each row, or None to leave it blank."""

    rows: list[tuple[float, float, float] | None]
    reference: float | None = 0.0  # where a line is ruled, as for "no change"


@dataclass
class Section:
    """A table or a curve. A table that is a `headline` is shown in the terminal too."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    caption: str = ""
    headline: bool = False
    text_columns: tuple[int, ...] = (0,)  # the others hold numbers
    bars: list[float] = field(default_factory=list)  # a length for each row, drawn beside it
    figure: Curve | Intervals | None = None


@dataclass(repr=False)
class Report:
    """What `page.render` and `terminal.show` take."""

    title: str
    notes: list[str]
    sections: list[Section]
    signature: str
    files: list[Path] = field(
        default_factory=list, kw_only=True
    )  # written; the terminal lists them


def number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:+.1%}".replace("-", "−")


def change(summary: dict[str, Any]) -> list[str]:
    """A relative change and its interval, as two cells."""
    low, high = summary.get("interval", (None, None))
    return [percent(summary.get("change")), f"{percent(low)} to {percent(high)}" if high else "–"]
