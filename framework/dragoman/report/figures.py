"""The figures that a report can hold. `templates/figures.html` draws each `kind`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

from propcache.api import cached_property

from dragoman.report.axis import Axis


@dataclass
class Bars:
    """Horizontal bars beside a table, one for each row."""

    kind: ClassVar[str] = "bars"
    lengths: list[float]


@dataclass
class Intervals:
    """A forest plot beside a table: (low, value, high) for each row, or None to leave it blank."""

    kind: ClassVar[str] = "intervals"
    rows: list[tuple[float, float, float] | None]
    reference: float | None = 0.0  # the position of a reference line, such as "no change"
    percent: bool = False  # whether the scale shows 0.1 as 10%

    def __post_init__(self) -> None:
        self.rows = [row if row and all(map(math.isfinite, row)) else None for row in self.rows]

    @cached_property
    def axis(self) -> Axis:
        values = [value for row in self.rows for value in row or ()]
        values += [] if self.reference is None else [self.reference]
        return Axis.over(values, percent=self.percent, steps=3)


@dataclass
class Line:
    name: str
    points: list[tuple[float, float]]
    intervals: list[tuple[float, float]] = field(default_factory=list)  # of each point's y


@dataclass
class Chart:
    """A line chart, drawn above the section's table if it has one."""

    kind: ClassVar[str] = "chart"
    x: Axis
    y: Axis
    lines: list[Line]


class Dot(NamedTuple):
    x: float  # per cent of the map's width
    y: float
    cluster: int  # −1 for an outlier
    id: str
    text: str


class Label(NamedTuple):
    x: float
    y: float
    cluster: int
    name: str


@dataclass
class Map:
    """A scatter plot of items, coloured by cluster."""

    kind: ClassVar[str] = "map"
    dots: list[Dot]  # cluster by cluster
    labels: list[Label]  # where they collide, the earlier is shown


@dataclass
class HeatMap:
    kind: ClassVar[str] = "heat_map"
    image: str  # a data URI
    key: str  # a data URI of the colour scale, from `near` to `far`
    near: float
    far: float
    blocks: list[tuple[int, int, str]]  # in order, each cluster's number, rows and name


class Confusion(NamedTuple):
    """Utterances that the classifier put in the wrong one of two concepts."""

    other: int
    name: str  # the other concept's representative
    times: int


class Card(NamedTuple):
    cluster: int
    size: int
    terms: list[str]
    heading: list[str]  # a concept's representative, and its canonical
    typical: list[str]
    wordings: Sequence[tuple[str, int]] = ()  # a concept's distinct utterances, with their counts
    lost: Sequence[Confusion] = ()  # its own, which were taken for another concept
    gained: Sequence[Confusion] = ()  # others', which were taken for it


@dataclass
class Cards:
    """A summary card for each cluster. On the page, they replace the section's table."""

    kind: ClassVar[str] = "cards"
    noun: str
    cards: list[Card]


class ReplayedTurn(NamedTuple):
    speaker: str
    text: str
    baseline: float  # cross-entropy, in bits per token
    adapted: float


class Track(NamedTuple):
    """One sub-domain's mixture weight over the course of a dialog."""

    cluster: int  # −1 for all the others together
    name: str
    weights: list[float]  # before the first turn, and after each


@dataclass
class Replay:
    """A dialog turn by turn, with its cross-entropies and mixture weights."""

    kind: ClassVar[str] = "replay"
    id: str
    turns: list[ReplayedTurn]
    tracks: list[Track]  # empty if the policy has no sub-domain weights


class Example(NamedTuple):
    """Some versions of one turn: each a label, and pieces of text that are marked or not."""

    group: str
    lines: list[tuple[str, list[tuple[str, bool]]]]


@dataclass
class Examples:
    kind: ClassVar[str] = "examples"
    examples: list[Example]


Figure: TypeAlias = Bars | Intervals | Chart | Map | HeatMap | Cards | Replay | Examples
