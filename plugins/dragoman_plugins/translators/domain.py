"""Tells whether a text is in the domain that a model was fine-tuned on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from propcache.api import cached_property

from dragoman.languages import words
from dragoman.stored import Stored

MAX_OOV_RATE = 0.2


@dataclass
class Domain(Stored, tag="translation_domain"):
    """The training sources' words and bigrams. Text of the domain has few that are new."""

    words: list[str]
    max_oov_rate: float = MAX_OOV_RATE
    bigrams: list[str] = field(default_factory=list)
    max_novelty: float = 1.0  # up to which dev turns showed a gain

    @classmethod
    def of(cls, texts: Iterable[str], max_oov_rate: float = MAX_OOV_RATE) -> Domain:
        said = [words(text.lower()) for text in texts]
        bigrams = sorted({bigram for each in said for bigram in _bigrams(each)})
        return cls(sorted({word for each in said for word in each}), max_oov_rate, bigrams)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset([*self.words, *self.bigrams])

    def novelty(self, text: str) -> float:
        """Give the share of a text's bigrams that the training sources lack."""
        bigrams = _bigrams(words(text.lower()))
        return sum(bigram not in self._known for bigram in bigrams) / max(len(bigrams), 1)

    def __contains__(self, text: str) -> bool:
        said = words(text.lower())
        has_few_new_words = sum(w not in self._known for w in said) <= self.max_oov_rate * len(said)
        return has_few_new_words and self.novelty(text) <= self.max_novelty


def _bigrams(said: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(said)]
