"""Relative entropy between back-off LMs, exact without a sum over the vocabulary.

    D(P‖M) = Σ_h P(h) Σ_w f(P(w|h), Q(w|h)),    f(p, q) = p · ln(p / (s·p + (1 − s)·q))

where M = s·P + (1 − s)·Q. The skew s is 0 for KLD and ½ for JSD. Since f(cp, cq) = c·f(p, q):

- Words with the same P₁ : Q₁ at the unigram level can be summed as one. Among them are all the
  words in neither model's text, where both models are multiples of the base.
- If every word backed off to those unigrams, with total weights α and β, the inner sum
  would be α·g(β/α), where g(r) = Σ_w f(P₁(w), r·Q₁(w)). Only the words that either model has seen
  after h need correcting. For KLD, g(r) = g(1) − ln r · Σ_w P₁(w) (Sethy et al., 2004). For JSD, g
  is a sum over the two texts' words, made once for each r.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, prange

from dragoman.arrays import Floats, Ints
from dragoman.clustering import ItemLMs
from dragoman.ngram import ABSENT, ROOT


class _Models(NamedTuple):
    """The bank, member by member. A group is one member's words after one context."""

    groups: Ints  # [members + 1]: where each member's groups start; the first is its unigrams
    context: Ints  # [groups]: a node of the index
    backoff: Floats  # [groups]
    share: Floats  # [groups]: P(h), or 0 for a context that is only the end of a history
    entries: Ints  # [groups + 1]: where each group's words start
    word: Ints  # [entries]
    value: Floats  # [entries]: the discounted probability
    suffixes: Ints  # [nodes]
    base: Floats  # [vocabulary]


def divergences(lms: ItemLMs, skew: float) -> Floats:
    """Return the mean of D(P‖M) and its mirror image, for all pairs of LMs: [n, n]."""
    bank = lms.bank
    backoffs, seen = bank.backoffs.tocsc().sorted_indices(), bank.probabilities.tocoo()
    owners = np.repeat(np.arange(len(lms)), np.diff(backoffs.indptr))
    keys = bank.index.keys[seen.row]
    group_keys = seen.col.astype(np.int64) << 32 | keys >> 32
    order = np.lexsort((seen.data, group_keys))  # equally frequent words side by side
    starts = np.searchsorted(group_keys[order], owners << 32 | backoffs.indices)
    models = _Models(
        groups=backoffs.indptr.astype(np.int64),
        context=backoffs.indices.astype(np.int64),
        backoff=backoffs.data.astype(np.float64),
        share=lms.histories[owners, backoffs.indices],
        entries=np.append(starts, len(order)),
        word=keys[order].astype(np.uint32),  # the low half of a key
        value=seen.data[order].astype(np.float64),
        suffixes=bank.index.suffixes,
        base=bank.base.astype(np.float64),
    )
    return _table(models, skew)


@njit(cache=True, parallel=True)
def _table(models: _Models, skew: float) -> Floats:
    n = len(models.groups) - 1
    table = np.zeros((n, n))
    for q in prange(n):
        _from_each(models, np.int64(q), skew, table[q])  # prange counts unsigned
    for p in range(n):
        for q in range(p):
            # Rounding can take the divergence of equal models just below zero.
            table[p, q] = table[q, p] = max((table[p, q] + table[q, p]) / 2, 0.0)
    return table


@njit(cache=True, inline="always", error_model="numpy")
def _f(p: float, q: float, skew: float) -> float:
    return p * np.log(p / (skew * p + (1 - skew) * q))


@njit(cache=True)
def _pool(pairs: Floats, count: int, pooled: Floats) -> int:
    """Add up each run of equal columns in pairs[:, :count], and return the number of runs."""
    runs = 0
    for at in range(count):
        if at == 0 or pairs[0, at] != pairs[0, at - 1] or pairs[1, at] != pairs[1, at - 1]:
            pooled[0, runs] = pooled[1, runs] = 0.0
            runs += 1
        pooled[0, runs - 1] += pairs[0, at]
        pooled[1, runs - 1] += pairs[1, at]
    return runs


@njit(cache=True, error_model="numpy")
def _from_each(models: _Models, q: np.int64, skew: float, out: Floats) -> None:
    """Set out[p] = D(P‖M) for each other member P. In arrays of two rows, P's is 0 and Q's 1."""
    groups, context, backoff, share, entries, word, value, suffixes, base = models
    size, base_mass = len(base), base.sum()
    group_of = np.full((2, len(suffixes)), ABSENT, np.int32)
    place = np.full(size, ABSENT, np.int32)  # a word's number among those of the two texts
    words, touched = np.empty((2, size), np.int64)
    unigrams, pooled, extra = np.zeros((3, 2, size + 1))
    ratios, sums = np.empty((2, np.diff(groups).max() + 1))
    weights = np.empty(2)
    for group in range(groups[q], groups[q + 1]):
        group_of[1, context[group]] = group

    for p in range(len(out)):
        if p == q:
            continue
        for group in range(groups[p], groups[p + 1]):
            group_of[0, context[group]] = group

        # P₁ and Q₁ over the words of the two texts, and last, over all the rest together.
        count, rest = 0, base_mass
        for side in range(2):
            group = group_of[side, ROOT]
            for e in range(entries[group], entries[group + 1]):
                w = word[e]
                if place[w] == ABSENT:
                    place[w], words[count] = count, w
                    unigrams[0, count] = backoff[groups[p]] * base[w]
                    unigrams[1, count] = backoff[groups[q]] * base[w]
                    rest -= base[w]
                    count += 1
                unigrams[side, place[w]] += value[e]
        unigrams[0, count] = backoff[groups[p]] * rest
        unigrams[1, count] = backoff[groups[q]] * rest
        pools = _pool(unigrams, count + (rest > 0), pooled)
        mass = pooled[0, :pools].sum()

        total, known = 0.0, 0
        for history in range(groups[p], groups[p + 1]):
            if share[history] == 0:
                continue
            # P(w|h) = extra[0, w] + α·P₁(w), and likewise for Q.
            listed = 0
            for side in range(2):
                node, weight = context[history], 1.0
                while node != ROOT:
                    group = group_of[side, node]
                    if group != ABSENT:
                        for e in range(entries[group], entries[group + 1]):
                            at = place[word[e]]
                            if value[e] > 0 and extra[0, at] + extra[1, at] == 0:
                                touched[listed] = at
                                listed += 1
                            extra[side, at] += weight * value[e]
                        weight *= backoff[group]
                    node = suffixes[node]
                weights[side] = weight
            alpha, beta = weights[0], weights[1]

            ratio = beta / alpha if skew else 1.0
            ratios[known], slot = ratio, 0
            while ratios[slot] != ratio:
                slot += 1
            if slot == known:
                g = 0.0
                for at in range(pools):
                    g += _f(pooled[0, at], ratio * pooled[1, at], skew)
                sums[slot] = g
                known += 1
            inner = alpha * (sums[slot] if skew else sums[slot] - mass * np.log(beta / alpha))

            for i in range(listed):
                at = touched[i]
                a, b = alpha * unigrams[0, at], beta * unigrams[1, at]
                inner += _f(a + extra[0, at], b + extra[1, at], skew) - _f(a, b, skew)
                extra[0, at] = extra[1, at] = 0.0
            total += share[history] * inner
        out[p] = total

        for at in range(count):
            place[words[at]] = ABSENT
        for group in range(groups[p], groups[p + 1]):
            group_of[0, context[group]] = ABSENT
