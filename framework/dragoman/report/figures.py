"""What the page can draw. `templates/figures.html` has a macro for each `kind`."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeAlias

from dragoman.report.axis import Axis


@dataclass
class Bars:
    """Beside a table: a length for each row."""

    kind: ClassVar[str] = "bars"
    lengths: list[float]


@dataclass
class Intervals:
    """A forest plot beside a table: (low, value, high) for each row, or None to leave it blank."""

    kind: ClassVar[str] = "intervals"
    rows: list[tuple[float, float, float] | None]
    reference: float | None = 0.0  # where a line is ruled, as for "no change"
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
    """Lines, above the table of their values if the section has one."""

    kind: ClassVar[str] = "chart"
    x: Axis
    y: Axis
    lines: list[Line]


class Dot(NamedTuple):
    x: float  # per cent of the map's width
    y: float
    cluster: int  # −1 for an item that was set aside
    id: str
    text: str


class Label(NamedTuple):
    x: float
    y: float
    cluster: int
    name: str


@dataclass
class Map:
    kind: ClassVar[str] = "map"
    dots: list[Dot]  # cluster by cluster
    labels: list[Label]  # where they collide, the earlier is shown


@dataclass
class HeatMap:
    kind: ClassVar[str] = "heat_map"
    image: str  # a data URI
    key: str  # likewise: the colours from `near` to `far`
    near: float
    far: float
    blocks: list[tuple[int, int, str]]  # in order, each cluster's number, rows and name


class Card(NamedTuple):
    cluster: int
    size: int
    terms: list[str]
    heading: list[str]  # a concept's representative, and its canonical
    typical: list[str]


@dataclass
class Cards:
    """The clusters. They take the place of the section's table, which is for the terminal."""

    kind: ClassVar[str] = "cards"
    noun: str
    cards: list[Card]


class ReplayedTurn(NamedTuple):
    speaker: str
    text: str
    baseline: float  # bits for each token
    adapted: float


class Track(NamedTuple):
    cluster: int  # −1 for all the others together
    name: str
    weights: list[float]  # before the first turn, and after each


@dataclass
class Replay:
    kind: ClassVar[str] = "replay"
    id: str
    turns: list[ReplayedTurn]
    tracks: list[Track]  # none, from a policy that keeps no weights


Figure: TypeAlias = Bars | Intervals | Chart | Map | HeatMap | Cards | Replay
