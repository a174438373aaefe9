"""A turn that got no translation, for a report."""

from typing import NamedTuple


class Refusal(NamedTuple):
    source: str
    draft: str | None  # None if the translator gave nothing
    problem: str
