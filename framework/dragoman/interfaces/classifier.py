"""Protocols for the classifier that assigns an utterance to a concept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from dragoman.arrays import Floats, Ints, Mask, Vectors
from dragoman.interfaces.clustering import Encoder
from dragoman.interfaces.corpus import Tokenizer
from dragoman.interfaces.lm import LMBuilder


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


class Ranker(Protocol):
    """A fitted classifier."""

    def scores(self, texts: Sequence[str]) -> Floats:
        """Score how close each text is to each concept: [texts, k], finite, and higher is closer.

        Scores must compare across texts too, since one threshold on the best decides the scope.
        """


class Classifier(Protocol):
    def fit(self, examples: Examples) -> Ranker: ...
