"""Matches an utterance to a concept, by the classifier and then the meaning check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats, Ints
from dragoman.concepts.calibration import known_shares
from dragoman.concepts.inventory import OUTLIER, Concept, Inventory, sentence_key
from dragoman.interfaces import Ranker, Verifier
from dragoman.meaning import Difference
from dragoman.stored import Stored

MAX_CANDIDATES = 8  # the nearest concepts, which go to the meaning check
MAX_ALTERNATIVES = 4
MAX_SUGGESTIONS = 4
# In standard deviations of the held-out scores: by how much a concept that cannot be offered may be
# nearer than the first suggestion, and the most that the dialog adds to a score.
MAX_LEAD, DIALOG_WEIGHT = 0.25, 0.1
_DECISIVE_ODDS = 3.0  # in nats

Odds = Callable[[Sequence[str]], Floats]  # ln of how much likelier the dialog makes each text


@dataclass(frozen=True)
class Suggestion:
    """A concept near what was said. It may mean something else, so its speaker must confirm."""

    concept: int
    source: str  # the concept's wording, in the speaker's language
    text: str  # its translation
    approved: bool  # whether a person reviewed the translation
    differences: list[Difference]  # between what was said and `source`
    weak: bool = False  # as in a translation


@dataclass(frozen=True)
class ConceptMatch:
    concept: int | None  # the nearest that is in scope and means the same
    in_scope: bool
    confidence: float
    alternatives: list[int]
    # Usable concepts that are in scope: the one that matched, if any, and then the nearest.
    suggestions: list[Suggestion] = field(default_factory=list)


@dataclass
class Matcher(Stored, tag="matcher"):
    """A calibrated classifier of concepts, which rejects input that is out of scope."""

    lang: str
    inventory: Inventory
    ranker: Ranker
    held_out: Floats  # the best scores of held-out training utterances, in rising order
    coverage: float  # the share of them that is in scope
    min_suggested: float | None = None  # the least score of a suggestion; by default, the scope's

    @cached_property
    def approved(self) -> dict[int, Concept]:
        """The usable concepts that a reviewer has approved, by number, the largest first."""
        sizes = {n: texts.total() for n, texts in self.inventory.members().items() if n != OUTLIER}
        concepts = ((n, self.inventory.concepts[n]) for n in sorted(sizes, key=lambda n: -sizes[n]))
        return {n: c for n, c in concepts if c.approved and c.is_usable}

    @cached_property
    def nonempty(self) -> Ints:
        """The concepts that have members."""
        return np.setdiff1d(self.inventory.concept_of, [OUTLIER])

    @cached_property
    def _empty_scores(self) -> Floats:
        """Each concept's score for empty text. A text that scores the same has no evidence."""
        return self.ranker.scores([""])[0]

    @cached_property
    def _reviewed(self) -> dict[str, int]:
        """The concepts that a reviewer translated, by the keys of their sentences."""
        concepts = ((n, self.inventory.concepts[n]) for n in self.nonempty.tolist())
        texts = ((n, t) for n, c in concepts if c.translated for t in (*c.paraphrases, c.wording))
        return {sentence_key(text): n for n, text in texts}

    def match(
        self,
        texts: Sequence[str],
        verifier: Verifier,
        usable_only: bool = True,
        odds: Odds | None = None,
    ) -> list[ConceptMatch]:
        """Match each text. With `usable_only`, only concepts that may translate it can match.

        `odds` has a part in the order of the suggestions, and none in what matches.
        """
        rows = zip(texts, self.ranker.scores(texts), known_shares(self.ranker, texts), strict=True)
        return [self._match_one(*row, verifier, usable_only, odds) for row in rows]

    def _match_one(
        self,
        text: str,
        scores: Floats,
        known: float,
        verifier: Verifier,
        usable_only: bool,
        odds: Odds | None,
    ) -> ConceptMatch:
        order = np.argsort(-scores[self.nonempty], kind="stable")
        nearest = self.nonempty[order[:MAX_CANDIDATES]].tolist()
        if not (text.strip() and nearest):
            return ConceptMatch(None, False, 0.0, nearest[:MAX_ALTERNATIVES])
        concepts = self.inventory.concepts
        in_scope = [n for n in nearest if self._is_in_scope(scores[n])]
        # The classifier may know none of the words of a sentence that a reviewer added.
        if (own := self._reviewed.get(sentence_key(text))) is not None and own not in in_scope:
            in_scope.append(own)
        equivalent = [n for n in in_scope if self._has_same_meaning(text, concepts[n], verifier)]
        disputed = [n for n in equivalent if not self.inventory.allows(text, concepts[n])]
        usable = [n for n in in_scope if concepts[n].is_usable and n not in disputed]
        matched = next((n for n in equivalent if n in usable or not usable_only), None)
        offered = [n for n in usable if n == matched]
        others = [n for n in nearest if n != matched and n not in disputed]
        offered += self._worth_offering(others, scores, known, odds)
        return ConceptMatch(
            matched,
            bool(in_scope),
            self._confidence(scores[nearest[0] if matched is None else matched]),
            nearest[:MAX_ALTERNATIVES],
            [self._suggest(text, n, verifier) for n in offered[:MAX_SUGGESTIONS]],
        )

    def _worth_offering(
        self, nearest: list[int], scores: Floats, known: float, odds: Odds | None
    ) -> list[int]:
        """Choose the suggestions. There are none if the text more likely means another concept."""
        concepts, spread = self.inventory.concepts, float(self.held_out.std())
        # A suggestion has not passed the meaning check, so its score must rest on the whole text:
        # "what is the" is near any question. And a small corpus may put even a score of 0 in scope.
        near = [
            n
            for n in nearest
            if concepts[n].is_usable and not concepts[n].is_draft
            if scores[n] != self._empty_scores[n] and self._may_be_suggested(known * scores[n])
        ]
        if not near or scores[nearest[0]] - scores[near[0]] > MAX_LEAD * spread:
            return []
        if not odds or len(near) == 1:
            return near
        leaning = np.tanh(odds([concepts[n].wording for n in near]) / _DECISIVE_ODDS)
        merits = scores[near] + DIALOG_WEIGHT * spread * leaning
        return [near[at] for at in np.argsort(-merits, kind="stable")]

    def _may_be_suggested(self, score: float) -> bool:
        least = self.min_suggested
        return self._is_in_scope(score) if least is None else score > least

    def phrase(self, number: int) -> Suggestion:
        """Give a concept as a suggestion that is compared with no text."""
        concept = self.inventory.concepts[number]
        return Suggestion(number, concept.wording, concept.canonical or "", concept.approved, [])

    def _suggest(self, text: str, number: int, verifier: Verifier) -> Suggestion:
        phrase = self.phrase(number)
        return replace(phrase, differences=verifier.differences(text, phrase.source, self.lang))

    def _confidence(self, score: float) -> float:
        """Return the share of held-out utterances that scored no higher."""
        return int(np.searchsorted(self.held_out, score + 1e-5)) / len(self.held_out)

    def _is_in_scope(self, score: float) -> bool:
        return self._confidence(score) > 1 - self.coverage

    def _has_same_meaning(self, text: str, concept: Concept, verifier: Verifier) -> bool:
        """Run the meaning check. Known paraphrases may differ in words, but not in facts."""
        found = verifier.differences(text, concept.wording, self.lang)
        if any(difference.kind != "wording" for difference in found):
            return False
        from_paraphrases = (verifier.differences(text, p, self.lang) for p in concept.paraphrases)
        return not (found and all(from_paraphrases))
