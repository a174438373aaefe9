"""The structure of a report, and the formatting of its numbers and text."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dragoman.corpus.summary import counted
from dragoman.evaluation.bootstrap import MIN_CASES
from dragoman.report.figures import Figure

DEMO_NOTE = "The demo corpus is small and model-written: its figures are no benchmark."
SKIPPED = "The ablation was skipped, since the run has ablation=false."


class Links(str):
    """A table's cell that is plain text in the terminal, and on the page links: (text, URL)."""

    links: list[tuple[str, str]]

    def __new__(cls, links: list[tuple[str, str]]) -> "Links":
        made = super().__new__(cls, " ".join(text for text, _ in links))
        made.links = links
        return made

    def __getnewargs__(self) -> tuple[Any]:
        return (self.links,)


def to_card(cluster: int, text: str) -> Links:
    return Links([(text, f"#cluster-{cluster}")])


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
    finding: str = ""  # what it shows, in a sentence
    terms: dict[str, str] = field(default_factory=dict)  # what its words mean
    marked: int | None = None  # the row to pick out
    shown: int | None = None  # how many rows the page shows at first


@dataclass
class Job:
    """A report's place in a sweep."""

    name: str  # with the settings that are its own
    settings: list[str]  # all that it was given
    comparison: str  # a relative URL


@dataclass(repr=False)
class Report:
    """An experiment's results, ready for `page.render` or `terminal.show`."""

    title: str
    notes: list[str]
    sections: list[Section]
    signature: str
    files: list[Path] = field(default_factory=list, kw_only=True)  # listed in the terminal
    conclusion: str = field(default="", kw_only=True)  # what it opens with: a paragraph to a line
    corpus: str = field(default="", kw_only=True)  # how that was read
    job: Job | None = field(default=None, kw_only=True)


def number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:z,.{digits}f}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:+z.1%}".replace("-", "−")


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+z,.{digits}f}".replace("-", "−")


def share(value: float | None, cases: int, digits: int = 3) -> str:
    """Format a share of `cases`. One of too few to generalise from is a count, such as "1 of 1"."""
    if value is not None and cases < MIN_CASES:
        return f"{round(value * cases)} of {cases}"
    return number(value, digits)


def against_noise(interval: Iterable[float] | None, dialogs: int) -> str:
    """Say whether a difference's 95% interval leaves out zero, if there are dialogs enough."""
    if interval is None or dialogs < MIN_CASES:
        return f"on {counted(dialogs, 'dialog')}, too little data to tell from noise"
    low, high = interval
    return "within noise" if low <= 0 <= high else "more than noise"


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
