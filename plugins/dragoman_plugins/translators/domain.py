"""Tells whether a text is in the domain that a model was fine-tuned on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from propcache.api import cached_property

from dragoman.languages import words
from dragoman.stored import Stored

MAX_OOV_RATE = 0.2


@dataclass
class Domain(Stored, tag="translation_domain"):
    """The training sources' vocabulary. A text is in the domain if few of its words are new."""

    words: list[str]
    max_oov_rate: float = MAX_OOV_RATE

    @classmethod
    def of(cls, texts: Iterable[str], max_oov_rate: float = MAX_OOV_RATE) -> Domain:
        return cls(sorted({word for text in texts for word in words(text.lower())}), max_oov_rate)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.words)

    def __contains__(self, text: str) -> bool:
        said = words(text.lower())
        return sum(word not in self._known for word in said) <= self.max_oov_rate * len(said)
