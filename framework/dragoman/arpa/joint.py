"""Extends LMs with different vocabularies to their union, and interpolates them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.interfaces import LM
from dragoman.ngram import UNK, Query, Vocabulary
from dragoman.stored import Stored


@dataclass
class ExtendedVocabularyLM(Stored, tag="widened"):
    """An LM over a larger vocabulary. The words it lacks share P(<unk>) equally with `<unk>`."""

    lm: LM
    ids: Ints  # [joint vocabulary + 1]: each word's own id; the last stands for any word beyond
    shares: Floats  # [joint vocabulary + 1]

    size = 1

    @classmethod
    def of(cls, lm: LM, own: Vocabulary, joint: Vocabulary) -> ExtendedVocabularyLM:
        number = {word: i for i, word in enumerate(own.words)}
        ids = np.array([*(number.get(word, UNK) for word in joint.words), UNK], np.int32)
        shares = np.where(ids == UNK, 1 / np.count_nonzero(ids[:-1] == UNK), 1)
        shares[-1] = 0
        return cls(lm, ids, shares)

    def members(self, query: Query) -> Floats:
        tokens, words = (self.ids.take(ids, mode="clip") for ids in (query.tokens, query.words))
        shares = self.shares.take(query.words, mode="clip")
        return self.lm.members(Query(tokens, query.at, words)) * shares[:, None]

    def renumbered(self, blocks: list[Ints]) -> list[Ints]:
        """Map n-grams from the LM's own word ids to the joint vocabulary's."""
        joint = np.unique(self.ids, return_index=True)[1].astype(np.int32)
        return [joint[block] for block in blocks]


@dataclass
class LinearInterpolation(Stored, tag="blend"):
    """Σ_i weights_i·P_i, of single LMs over one vocabulary."""

    lms: list[LM]
    weights: Floats

    size = 1

    def members(self, query: Query) -> Floats:
        return side_by_side(self.lms, query) @ self.weights[:, None]


def side_by_side(lms: list[LM], query: Query) -> Floats:
    return np.hstack([lm.members(query) for lm in lms])


def on_known_words(lms: list[LM], query: Query) -> Floats:
    """Return each LM's probabilities [words, LMs], without the OOVs that perplexity leaves out."""
    probabilities = side_by_side(lms, query)
    return probabilities[probabilities.any(axis=1) & (query.words != UNK)]
