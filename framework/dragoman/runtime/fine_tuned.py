"""Translates by a fine-tuned translator, and asks for a second opinion where the check cannot tell.

Such a translator may recite: trained on "Do you have a fever?", it gives the same German for "Did
you have a fever?". It also knows the corpus's idioms, which the check's encoder doubts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from rapidfuzz.distance import Indel

from dragoman.concepts.inventory import sentence_key
from dragoman.errors import DragomanError
from dragoman.languages import sentences, words
from dragoman.verification import Mismatch

if TYPE_CHECKING:
    from dragoman.runtime.model import Model
    from dragoman.runtime.search import NBest

MIN_ROUND_TRIP = 0.8  # a back-translation's similarity to the text, at which a doubt is settled
DOUBT = Mismatch("meaning", doubt=True)


@dataclass
class FineTuned:
    """A model's fine-tuned translator from one language, beside its general one."""

    model: Model
    lang: str
    translator: Any
    nbest: NBest  # of that translator
    general: NBest

    def __post_init__(self) -> None:
        self._target = self.model.other(self.lang)
        self._plainly = cache(self._by_general)

    def in_domain(self, text: str) -> bool:
        return bool(self.translator.in_domain(text, self.lang, self._target))

    def reviewed(
        self, text: str, translation: str, first: str, found: list[Mismatch]
    ) -> list[Mismatch]:
        """Amend what the check `found` in a hypothesis of an n-best list that starts with `first`."""
        if found == [DOUBT] and self.in_domain(text) and self._comes_back(text, translation):
            found = []
        return found or [DOUBT] * self._recites(text, translation, first)

    def _comes_back(self, text: str, translation: str) -> bool:
        try:
            [back] = self.translator.nbest([translation], self._target, self.lang, 1)
        except DragomanError:
            return False
        return any(_similarity(text, h.text) >= MIN_ROUND_TRIP for h in back)

    def _recites(self, text: str, translation: str, first: str) -> bool:
        """Tell whether a hypothesis fits a training sentence better than it fits the text.

        The general translator, which has seen neither, translates both. The runners-up of a recital
        are mostly its variants, so they are held against the same training sentence.
        """
        ours = self._aligned(text, translation)
        for hypothesis in dict.fromkeys([translation, first]):
            for said, trained in self._other_sources(text, hypothesis):
                own, other = self._plainly(said), self._plainly(trained)
                part = ours.get(said, translation)
                if own and other and _similarity(part, other) > _similarity(part, own):
                    return True
        return False

    def _other_sources(self, text: str, translation: str) -> Iterator[tuple[str, str]]:
        """Pair each sentence whose translation the corpus has for others only with the nearest."""
        memory, verifier = self.model.memory, self.model.engines.verifier
        for said, part in self._aligned(text, translation).items():
            sources = sorted(memory.sources_of(part, self.lang) if memory else ())
            if sources and all(verifier.differences(said, each, self.lang) for each in sources):
                nearest = max(sources, key=partial(_similarity, said))
                if _similarity(said, nearest) < 1:  # by more than its capitals and stops
                    yield said, nearest

    def _aligned(self, text: str, translation: str) -> dict[str, str]:
        """Pair a text with its translation, sentence by sentence if they have as many."""
        ours: Sequence[str] = sentences(text, self.lang)
        theirs: Sequence[str] = sentences(translation, self._target)
        if len(ours) != len(theirs):
            ours, theirs = [text], [translation]
        return dict(zip(ours, theirs, strict=True))

    def _by_general(self, text: str) -> str | None:
        try:
            [found] = self.general([text], n=1)
        except DragomanError:
            return None
        return found[0].text if found else None


def _similarity(a: str, b: str) -> float:
    return Indel.normalized_similarity(*(" ".join(words(sentence_key(text))) for text in (a, b)))
