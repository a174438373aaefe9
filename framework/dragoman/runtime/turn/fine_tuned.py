"""Translates by a fine-tuned translator, and asks for a second opinion where the check cannot tell.

Such a translator may recite: trained on "Do you have a fever?", it gives the same German for "Did
you have a fever?". It also knows the corpus's idioms, which the check's encoder doubts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Protocol

from rapidfuzz.distance import Indel

from dragoman.concepts.inventory import sentence_key
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.languages import words
from dragoman.languages.segmentation import sentence_pairs
from dragoman.runtime.components import Components
from dragoman.verification import Mismatch

DOUBT = Mismatch("meaning", doubt=True)


class NBest(Protocol):
    def __call__(self, texts: Sequence[str], *, n: int) -> list[list[Hypothesis]]: ...


@dataclass
class FineTuned:
    """A model's fine-tuned translator from one language, beside its general one."""

    model: Components
    lang: str
    nbest: NBest  # of that translator
    general: NBest
    min_round_trip: float  # see `SearchOptions`

    def __post_init__(self) -> None:
        self.translator, self._target = self.model.engines.in_domain, self.model.other(self.lang)
        self._plainly = cache(self._by_general)

    def in_domain(self, text: str) -> bool:
        return bool(self.translator.in_domain(text, self.lang, self._target))

    def reviewed(
        self, text: str, translation: str, first: str, found: list[Mismatch]
    ) -> list[Mismatch]:
        """Amend what the check `found` in a hypothesis of a list that starts with `first`."""
        # A round trip takes as long as the translation, so the runners-up get none.
        is_doubted = found == [DOUBT] and translation == first
        if is_doubted and self.in_domain(text) and self._comes_back(text, translation):
            found = []
        return found or [DOUBT] * self._recites(text, translation, first)

    def _comes_back(self, text: str, translation: str) -> bool:
        try:
            [back] = self.translator.nbest([translation], self._target, self.lang, 1)
        except DragomanError:
            return False
        return any(_similarity(text, h.text) >= self.min_round_trip for h in back)

    def _recites(self, text: str, translation: str, first: str) -> bool:
        """Tell whether a hypothesis translates a training sentence, and not the text.

        A sentence that the corpus has for other sources only is a recital, unless the general
        translator gives it too, or it is a set phrase. Set phrases and a recital's runners-up,
        which are mostly its variants, fail if they are nearer to the general translation of the
        training sentence than to that of the text.
        """
        ours = self._aligned(text, translation)
        for hypothesis in dict.fromkeys([translation, first]):
            for said, sources in self._other_sources(text, hypothesis):
                part = ours.get(said, translation)
                fit = _similarity(part, self._plainly(said))
                if fit == 1:
                    continue
                if hypothesis == translation and not self._is_set_phrase(said, sources):
                    return True
                if _similarity(part, self._plainly(sources[0])) > fit:
                    return True
        return False

    def _other_sources(self, text: str, translation: str) -> Iterator[tuple[str, list[str]]]:
        """Yield each sentence whose translation the corpus has only for others, nearest first."""
        memory, verifier = self.model.memory, self.model.engines.verifier
        for said, part in self._aligned(text, translation).items():
            sources = sorted(memory.sources_of(part, self.lang) if memory else ())
            if sources and all(
                _plain(said) != _plain(source) and verifier.differences(said, source, self.lang)
                for source in sources
            ):
                yield said, sorted(sources, key=partial(_similarity, said), reverse=True)

    def _is_set_phrase(self, said: str, sources: list[str]) -> bool:
        """Tell whether several wordings share a translation, and `said` is just one more."""
        differences = self.model.engines.verifier.differences
        return len(set(map(_plain, sources))) > 1 and any(
            all(each.kind == "wording" for each in differences(said, source, self.lang))
            for source in sources
        )

    def _aligned(self, text: str, translation: str) -> dict[str, str]:
        return dict(sentence_pairs(text, translation, self.lang, self._target))

    def _by_general(self, text: str) -> str:
        try:
            [found] = self.general([text], n=1)
        except DragomanError:
            return ""
        return found[0].text if found else ""


def _similarity(a: str, b: str) -> float:
    return Indel.normalized_similarity(_plain(a), _plain(b))


def _plain(text: str) -> str:
    return " ".join(words(sentence_key(text)))
