"""How alike two texts and their words are, by a multilingual sentence encoder."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from dragoman.arrays import Floats, Ints


@dataclass(frozen=True)
class Encoding:
    """A text as unit vectors, which lie near those of its translations."""

    sentence: Floats  # [d]
    tokens: Floats  # [t, d]
    spans: Ints  # [t, 2]: where each token starts and ends in the text


class Encoder(Protocol):
    def encode(self, text: str) -> Encoding:
        """Encode a text. This is asked again for the same text, so it should have a cache."""


def cosine(encoder: Encoder, a: str, b: str) -> float:
    return float(encoder.encode(a).sentence @ encoder.encode(b).sentence)


def support(encoder: Encoder, word: str, text: str, other: str) -> float:
    """Return the mean cosine of a word's tokens with their nearest in the other text.

    This is BERTScore's recall (Zhang et al., 2020), for one word.
    """
    ours, theirs, start = encoder.encode(text), encoder.encode(other), text.find(word)
    own = ours.tokens[(ours.spans[:, 1] > start) & (ours.spans[:, 0] < start + len(word))]
    if start < 0 or not len(own):
        return 0.0
    return float((own @ theirs.tokens.T).max(axis=1, initial=0).mean())
