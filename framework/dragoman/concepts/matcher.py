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

    @cached_property
    def _blank(self) -> Floats:
        """Each concept's score for no words. A text that scores the same shares nothing with it."""
        return self.ranker.scores([""])[0]

    def match(self, texts: Sequence[str], serving: bool = True) -> list[Match]:
        """With `serving`, only a concept whose translation may be said for the text can match."""
        known_share = getattr(self.ranker, "known_share", lambda texts: np.ones(len(texts)))
        rows = zip(texts, self.ranker.scores(texts), known_share(texts), strict=True)
        return [self._decide(text, scores, known, serving) for text, scores, known in rows]

    def _decide(self, text: str, scores: Floats, known: float, serving: bool) -> Match:
        nearest = self.live[np.argsort(-scores[self.live], kind="stable")[:CANDIDATES]].tolist()
        if not text.strip():
            return Match(None, False, 0.0, nearest[:ALTERNATIVES])
        concepts = self.inventory.concepts
        in_scope = [n for n in nearest if self._is_in_scope(scores[n])]
        alike = [n for n in in_scope if self._means(text, concepts[n])]
        disputed = [n for n in alike if not self.inventory.allows(text, concepts[n])]
        usable = [n for n in in_scope if concepts[n].serves and n not in disputed]
        matched = next((n for n in alike if n in usable or not serving), None)
        # No check of meaning stands behind a suggestion, so its score must rest on the whole text:
        # "what is the" is near any question. And a small corpus may put even a score of 0 in scope.
        near = (n for n in usable if scores[n] != self._blank[n] and n != matched)
        offered = [n for n in usable if n == matched]
        offered += [n for n in near if self._is_in_scope(known * scores[n])]
        return Match(
            matched,
            bool(in_scope),
            self._confidence(scores[nearest[0] if matched is None else matched]),
            nearest[:ALTERNATIVES],
            [suggest(text, n, concepts[n], self.lang) for n in offered[:MAX_SUGGESTIONS]],
        )

    def _confidence(self, score: float) -> float:
        """The share of held-out utterances that scored no higher."""
        return int(np.searchsorted(self.held_out, score + 1e-5)) / len(self.held_out)

    def _is_in_scope(self, score: float) -> bool:
        return self._confidence(score) > 1 - self.coverage

    def _means(self, text: str, concept: Concept) -> bool:
        """A known paraphrase excuses other words, but never a negation, a number or the like."""
        found = differences(text, concept.wording, self.lang)
        if any(difference.kind != "wording" for difference in found):
            return False
        return not found or any(not differences(text, p, self.lang) for p in concept.paraphrases)
