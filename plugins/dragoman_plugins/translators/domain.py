"""Tells whether a text is in the domain that a model was fine-tuned on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import regex

from dragoman.stored import Stored

MAX_OOV_RATE = 0.2
# In a script without spaces, each character stands for a word.
_WORD = regex.compile(r"[\p{lb=ID}\p{lb=SA}]|[[\p{L}\p{M}]--[\p{lb=ID}\p{lb=SA}]]+", regex.VERSION1)


@dataclass
class Domain(Stored, tag="translation_domain"):
    """The training sources' vocabulary. A text is in the domain if few of its words are new."""

    words: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Domain:
        return cls(sorted({word for text in texts for word in _WORD.findall(text.lower())}))

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.words)

    def __contains__(self, text: str) -> bool:
        words = _WORD.findall(text.lower())
        return sum(word not in self._known for word in words) <= MAX_OOV_RATE * len(words)
