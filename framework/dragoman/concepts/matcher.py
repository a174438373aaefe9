"""Decides which concept, if any, an utterance expresses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.concepts.inventory import OUTLIER, Concept, Inventory
from dragoman.concepts.suggestions import MAX_SUGGESTIONS, Suggestion, suggest
from dragoman.interfaces import Ranker
from dragoman.meaning import differences
from dragoman.stored import Stored

CANDIDATES = 8  # concepts near enough to be put to the check of meaning
ALTERNATIVES = 4


@dataclass(frozen=True)
class Match:
    concept: int | None  # the nearest that is in scope and means the same
    in_scope: bool
    confidence: float
    alternatives: list[int]
    # Concepts that serve and are in scope: the one that matched, if any, and then the nearest.
    suggestions: list[Suggestion] = field(default_factory=list)


@dataclass
class Matcher(Stored, tag="matcher"):
    lang: str
    inventory: Inventory
    ranker: Ranker
    held_out: Floats  # the best scores of held-out training utterances, in rising order
    coverage: float  # the share of them that is in scope

    @cached_property
    def live(self) -> Ints:
        """The concepts that have members."""
        return np.setdiff1d(self.inventory.concept_of, [OUTLIER])

    def match(self, texts: Sequence[str], serving: bool = True) -> list[Match]:
        """With `serving`, only concepts that have a canonical and are not struck out can match."""
        scores = self.ranker.scores(texts)[:, self.live]
        nearest = np.argsort(-scores, axis=1, kind="stable")[:, :CANDIDATES]
        best = np.take_along_axis(scores, nearest, axis=1)
        # Confidence is the share of held-out utterances that scored no higher.
        confidences = np.searchsorted(self.held_out, best + 1e-5) / len(self.held_out)
        return [
            self._decide(text, self.live[row].tolist(), confidence.tolist(), serving)
            for text, row, confidence in zip(texts, nearest, confidences, strict=True)
        ]

    def _decide(
        self, text: str, nearest: list[int], confidences: list[float], serving: bool
    ) -> Match:
        if not text.strip():
            return Match(None, False, 0.0, nearest[:ALTERNATIVES])
        concepts = self.inventory.concepts
        confidence_of = dict(zip(nearest, confidences, strict=True))
        in_scope = [n for n in nearest if confidence_of[n] > 1 - self.coverage]
        usable = (n for n in in_scope if concepts[n].serves or not serving)
        matched = next((n for n in usable if self._means(text, concepts[n])), None)
        offered = sorted((n for n in in_scope if concepts[n].serves), key=lambda n: n != matched)
        return Match(
            matched,
            bool(in_scope),
            confidences[0] if matched is None else confidence_of[matched],
            nearest[:ALTERNATIVES],
            [suggest(text, n, concepts[n], self.lang) for n in offered[:MAX_SUGGESTIONS]],
        )

    def _means(self, text: str, concept: Concept) -> bool:
        """A known paraphrase excuses other words, but never a negation, a number or the like."""
        found = differences(text, concept.wording, self.lang)
        if any(difference.kind != "wording" for difference in found):
            return False
        return not found or any(not differences(text, p, self.lang) for p in concept.paraphrases)
