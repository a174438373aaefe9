"""What a classifier learns from."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from dragoman.arrays import Ints, Mask, Vectors
from dragoman.interfaces import Encoder, LMBuilder, Tokenizer


@dataclass
class Examples:
    """Utterances with their concepts, each from 0 to k − 1. A concept may have no examples.

    `vectors` are unit rows from `encoder`. Both are None unless the classifier sets the class
    variable `needs_vectors`.
    """

    texts: list[str]
    concepts: Ints
    k: int
    vectors: Vectors
    encoder: Encoder
    tokenizer: Tokenizer
    lm: LMBuilder

    def where(self, mask: Mask) -> Examples:
        rows = np.flatnonzero(mask)
        vectors = self.vectors if self.vectors is None else self.vectors[rows]
        texts = [self.texts[row] for row in rows.tolist()]
        return replace(self, texts=texts, concepts=self.concepts[rows], vectors=vectors)
