"""Many n-gram models over one index."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints, Sparse
from dragoman.ngram.index import ABSENT, NgramIndex
from dragoman.ngram.text import Query
from dragoman.stored import Stored


@dataclass
class Bank(Stored, tag="bank"):
    """Member m gives P(w | u) = probabilities[uw, m] + backoffs[u, m] · P(w | shorter u).

    Both are [nodes, members]. A missing probability is 0, a missing back-off weight is 1, and
    `base` [vocabulary] stands below the unigrams. So a word costs one lookup for each order,
    however many members there are, and memory follows the counts.
    """

    index: NgramIndex
    probabilities: Sparse
    backoffs: Sparse
    base: Floats

    @property
    def size(self) -> int:
        return self.probabilities.shape[1]

    def members(self, query: Query) -> Floats:
        contexts, ngrams = self.index.lookup(query)
        p, b = self.probabilities, self.backoffs
        return _members(
            contexts, query.at, ngrams, self.base, self.size,
            p.indptr, p.indices, p.data, b.indptr, b.indices, b.data,
        )  # fmt: skip


@njit(cache=True, nogil=True)
def _members(
    contexts: Ints,
    at: Ints,
    ngrams: Ints,
    base: Floats,
    size: int,
    p_rows: Ints,
    p_members: Ints,
    p_values: Floats,
    b_rows: Ints,
    b_members: Ints,
    b_values: Floats,
) -> Floats:
    out = np.empty((len(at), size))
    for i in range(len(at)):
        below = 0.0 if ngrams[i, 0] == ABSENT else base[ngrams[i, 0] - 1]
        for member in range(size):
            out[i, member] = below
        for n in range(ngrams.shape[1]):
            context, ngram = contexts[at[i], n], ngrams[i, n]
            if context == ABSENT:
                break
            # Unsigned indices spare numba its check for negative ones.
            for e in range(np.uint64(b_rows[context]), np.uint64(b_rows[context + 1])):
                out[i, np.uint32(b_members[e])] *= b_values[e]
            if ngram != ABSENT:
                for e in range(np.uint64(p_rows[ngram]), np.uint64(p_rows[ngram + 1])):
                    out[i, np.uint32(p_members[e])] += p_values[e]
    return out
