"""A tokenizer for text that is tokenised already."""

import unicodedata
from dataclasses import dataclass

from dragoman.stored import Stored


@dataclass
class Whitespace(Stored, tag="whitespace"):
    """Splits at white space and keeps case and punctuation."""

    fork_safe = True

    def __call__(self, text: str) -> list[str]:
        return unicodedata.normalize("NFC", text).split()
