"""Approximates any scorer by a back-off n-gram model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.arpa.listing import build_index, ngrams_of, nodes_of_order
from dragoman.arrays import Floats, Ints, Mask
from dragoman.interfaces import Scorer
from dragoman.ngram import ABSENT, BOS, EOS, ROOT, UNK, Query, Vocabulary
from dragoman.ngram.index import NgramIndex

CHUNK = 2048  # n-grams asked at a time; a cache's work is this times the words it holds
TOLERANCE = 1e-6  # on a context's sum
MIN_MASS = 1e-12


@dataclass
class BackoffTable:
    """What an ARPA file holds. Arrays are [nodes]."""

    vocabulary: Vocabulary
    index: NgramIndex
    listed: Mask
    probabilities: Floats
    backoffs: Floats

    def score(self, query: Query) -> Floats:
        """Score as a decoder does: the longest listed n-gram, times the back-off weights."""
        contexts, ngrams = self.index.lookup(query)
        scores = np.zeros(len(query))
        for context, ngram in zip(contexts[query.at].T, ngrams.T, strict=True):
            backed = scores * np.where(context == ABSENT, 1, self.backoffs[context])
            found = (ngram != ABSENT) & self.listed[ngram]
            scores = np.where(found, self.probabilities[ngram], backed)
        return scores


def tabulate(
    scorer: Scorer, vocabulary: Vocabulary, blocks: Sequence[Ints], order: int
) -> BackoffTable:
    """List every word, and every part of the rows up to `order`, at the scorer's probability.

    With u′ for u without its first word, and sums over the words listed after u, the weight that
    normalises u is b(u) = (1 − Σ P(w | u)) / (1 − Σ P(w | u′)) (Katz, 1987). Those subtractions
    lose digits. P(<unk> | u)/P(<unk> | u′) loses none and is exact for a single LM, so it is
    taken wherever it normalises u too.
    """
    # kenlm loads nothing below order 2.
    index, _ = build_index(vocabulary, [*blocks, np.array([[BOS, EOS]])], max(order, 2))
    probabilities, unknown, totals = np.zeros((3, len(index)))
    listed, backoffs = np.ones(len(index), bool), np.ones(len(index))
    for n in range(1, len(index.ends)):
        nodes = nodes_of_order(index, n)
        nodes = nodes[np.argsort(index.keys[nodes])]
        for start in range(0, len(nodes), CHUNK):
            _score_nodes(scorer, index, nodes[start : start + CHUNK], n, probabilities, unknown)
        # A dialog's new word has no probability under a policy without a cache.
        listed[nodes] = listed[index.keys[nodes] >> 32] & listed[index.suffixes[nodes]]
        listed[nodes] &= (probabilities[nodes] > 0) | (nodes == 1 + BOS)
        nodes = nodes[listed[nodes]]
        if n == 1:
            totals[ROOT] = probabilities[nodes].sum()
            continue
        contexts, group = np.unique_inverse(index.keys[nodes] >> 32)
        shorter = index.suffixes[contexts]
        taken = np.bincount(group, probabilities[nodes])
        rest = totals[shorter] - np.bincount(group, probabilities[index.suffixes[nodes]])
        ratio = unknown[contexts] / unknown[shorter]
        katz = np.maximum(1 - taken, MIN_MASS) / np.maximum(rest, MIN_MASS)
        backoffs[contexts] = np.where(np.abs(taken + ratio * rest - 1) < TOLERANCE, ratio, katz)
        totals[contexts] = taken + backoffs[contexts] * rest
    return BackoffTable(vocabulary, index, listed, probabilities, backoffs)


def _score_nodes(
    scorer: Scorer, index: NgramIndex, nodes: Ints, n: int, probabilities: Floats, unknown: Floats
) -> None:
    """Fill in the nodes' probabilities, and P(<unk>) after their contexts."""
    parents, words = np.divmod(index.keys[nodes], 1 << 32)
    contexts, group = np.unique_inverse(parents)
    rows = np.insert(ngrams_of(index, contexts, n - 1), 0, EOS, axis=1)
    used = np.ones(rows.shape, bool)
    used[:, 0] = (rows != BOS).all(axis=1)  # only a fragment starts with </s>
    ends = np.cumsum(used.sum(axis=1)) - 1
    words = np.concatenate([words, np.full(len(ends), UNK)], dtype=np.int32)
    answers = scorer(Query(rows[used], np.concatenate([ends[group], ends]), words))
    probabilities[nodes], unknown[contexts] = np.split(answers, [len(nodes)])
