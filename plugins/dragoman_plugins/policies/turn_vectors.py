"""Short dense vectors for turns. Function words stay, since they tell what a turn does."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, unit_rows
from dragoman.clustering import principal_directions
from dragoman.ngram import BOS, EOS, Text
from dragoman.stage_cache import stage
from dragoman.stored import Stored

DIMENSIONS = 64
MAX_TERMS = 8000
SAMPLE = 40_000


@dataclass
class TurnVectors(Stored, tag="turn_vectors"):
    """Latent semantic analysis of a turn's words and word pairs."""

    terms: Ints  # sorted keys
    directions: Floats  # [terms, DIMENSIONS], with the inverse frequencies folded in

    @classmethod
    @stage
    def fit(cls, text: Text, seed: int) -> tuple[TurnVectors, Floats]:
        """Fit the encoder. Also return each sentence's unit vector."""
        keys = _keys(text.tokens)
        owners = np.tile(np.repeat(np.arange(len(text), dtype=np.int32), np.diff(text.starts)), 2)
        sample = np.random.default_rng(seed).permutation(len(text))[:SAMPLE]
        distinct, counts = np.unique_counts(keys[np.isin(owners, sample) & (keys >= 0)])
        kept = np.sort(
            np.argsort(-counts, kind="stable")[: min(MAX_TERMS, max((counts > 1).sum(), 1))]
        )
        terms, idf = distinct[kept], np.log1p(len(sample) / counts[kept]).astype(np.float32)
        columns = _columns(terms, keys)
        found = columns >= 0
        table = scipy.sparse.csr_array(
            (idf[columns[found]], (owners[found], columns[found])), (len(text), len(terms))
        )
        directions = principal_directions(unit_rows(table[sample]), DIMENSIONS, seed)
        return cls(terms, directions * idf[:, None]), unit_rows(table @ directions)

    def encode(self, sentence: Ints) -> Floats:
        columns = _columns(self.terms, _keys(sentence))
        vector = self.directions[columns[columns >= 0]].sum(axis=0)
        return vector / max(np.linalg.norm(vector), 1e-9)


def _keys(tokens: Ints) -> Ints:
    """Return a key for each unigram, then one for each bigram; −1 at the markers."""
    words = tokens.astype(np.int64)
    pairs = np.concatenate([[-1], (words[:-1] << 32) | words[1:]])
    pairs[words == BOS] = -1
    return np.concatenate([np.where(words > EOS, words, -1), pairs])


def _columns(terms: Ints, keys: Ints) -> Ints:
    columns = np.minimum(np.searchsorted(terms, keys), len(terms) - 1).astype(np.int32)
    return np.where(terms[columns] == keys, columns, -1)
