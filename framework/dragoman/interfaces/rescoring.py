"""Protocols for rescorers, which learn to choose from a recogniser's n-best lists."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from dragoman.arrays import Floats
    from dragoman.data import Hypothesis
    from dragoman.interfaces.engines import DialogContext


class NBestList(Protocol):
    """One turn's hypotheses, with the dialog and the LMs as they were before it."""

    # At least one, the best first. Scores are on a log scale; texts may be empty, or repeat.
    hypotheses: Sequence[Hypothesis]
    lang: str
    context: DialogContext

    def tokens(self, text: str) -> tuple[str, ...]:
        """Split a text into the words that errors are counted in."""

    def lm_scores(self, texts: Sequence[str]) -> Floats:
        """Give each text's ln P, its count of OOV words and the external LM's score: [texts, 3].

        The first includes the cost of spelling out the OOV words. Ask for all texts at once.
        """

    def may_add(self, tokens: Sequence[str]) -> bool:
        """Tell whether a correction is safe. One that is not never reaches the caller."""


@dataclass(frozen=True)
class RescoringExample:
    """A list and what was said. Its LMs were not trained on its dialog."""

    nbest: NBestList
    reference: str
    dialog: int


class Rescorer(Protocol):
    def fit(self, examples: Sequence[RescoringExample], seed: int) -> Any:
        """Give a `Stored` `FittedRescorer`, or None if there is too little to learn from."""


class FittedRescorer(Protocol):
    def rescore(self, nbest: NBestList) -> list[Hypothesis]:
        """Score the list's texts and any corrections of them, in any order. Higher is better."""
