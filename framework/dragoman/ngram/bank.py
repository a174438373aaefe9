"""The LM bank: many back-off n-gram LMs, its members, over one index."""

from __future__ import annotations

from dataclasses import dataclass

from dragoman.arrays import Floats, Sparse
from dragoman.ngram.index import NgramIndex
from dragoman.ngram.query import Query
from dragoman.stored import Stored


@dataclass
class Bank(Stored, tag="bank"):
    """Interpolated LMs, where member m has

        P(w | u) = probabilities[uw, m] + backoffs[u, m] · P(w | shorter u).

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
        from dragoman.ngram.bank_kernels import members, only_member

        contexts, ngrams = self.index.lookup(query)
        p, b = self.probabilities, self.backoffs
        if self.size == 1:
            return only_member(
                contexts, query.at, ngrams, self.base, p.indptr, p.data, b.indptr, b.data
            )
        return members(
            contexts, query.at, ngrams, self.base, self.size,
            p.indptr, p.indices, p.data, b.indptr, b.indices, b.data,
        )  # fmt: skip
