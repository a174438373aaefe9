"""From a recogniser's bare words to written text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dragoman.interfaces import Tokenizer
from dragoman.stored import Stored


@dataclass
class Writing(Stored, tag="writing"):
    @classmethod
    def fit(cls, texts: Sequence[str], tokenizer: Tokenizer) -> Writing:
        return cls()

    def restore(self, text: str) -> str:
        return text.capitalize()
