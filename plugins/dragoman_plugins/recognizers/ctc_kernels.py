"""The loops over frames of CTC prefix beam search (Hannun et al., 2014).

Prefixes are the nodes of a tree, one row each. A trie is a table [nodes, labels] of next nodes:
0 is outside the lexicon, and 1 is the root.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints
from dragoman.ngram import UNK

# The columns of the tree. The last three are the last word's place in each trie, and the id of
# the word before it.
PARENT, LABEL, CHILD, SIBLING, SLOT, KNOWN, NEW, PREVIOUS = range(8)
# The columns of a beam's scores: ln P of the alignments that end in a blank, and in a label;
# the LM's score for the finished words; and the sum by which prefixes are ranked.
BLANK, NON_BLANK, LM, TOTAL = range(4)
ROOT = 1


class Trie(NamedTuple):
    table: Ints  # [nodes, labels]
    lookahead: Floats  # [nodes]; the best score of a word below (Ortmanns and Ney, 2000), or −inf
    words: Ints  # [nodes]; the word that ends there, or −1


class Estimates(NamedTuple):
    """What stands in for the LM until it is queried. A word's score is weight·ln P + bonus."""

    known: Trie  # its look-ahead is in ln P
    new: Trie  # of words outside the vocabulary; its look-ahead is their score
    new_scores: Floats
    outside: float  # the score of a word that is in neither
    weight: float
    bonus: float
    unigrams: Floats  # this and the rest are those of `Bigrams`
    backoffs: Floats
    keys: Ints
    log_probs: Floats


@njit(cache=True, nogil=True)
def trie(text: Ints, words: Ints, scores: Floats, labels: int, space: int) -> Trie:
    """Build the trie of the `words` spelled in `text`, each of which is followed by the space."""
    table = np.zeros((len(text) + 2, labels), np.int32)
    lookahead, ends = np.full(len(table), -np.inf), np.full(len(table), -1, np.int32)
    node, size, n = ROOT, 2, 0
    for label in text:
        if label == space:
            ends[node], node, n = words[n], ROOT, n + 1
            continue
        if table[node, label] == 0:
            table[node, label] = size
            size += 1
        node = table[node, label]
        lookahead[node] = max(lookahead[node], scores[words[n]])
    return Trie(table[:size].copy(), lookahead[:size].copy(), ends[:size].copy())


@njit(cache=True, inline="always")
def _unfinished(
    known: Floats, new: Floats, k: int, n: int, weight: float, bonus: float, outside: float
) -> float:
    """Estimate the score of a word that has reached node k of one trie, and n of the other."""
    if k == 0:
        return new[n] if n else outside
    return max(weight * known[k] + bonus, new[n])


@njit(cache=True, inline="always")
def _finished(lm: Estimates, word: int, new: int, previous: int) -> float:
    """Estimate the score of a word of the vocabulary, or else of the new words."""
    if word < 0:
        return lm.new_scores[new] if new >= 0 else lm.outside
    key = (np.int64(previous) << 32) | word
    at = np.searchsorted(lm.keys, key)
    if at < len(lm.keys) and lm.keys[at] == key:
        return lm.weight * lm.log_probs[at] + lm.bonus
    return lm.weight * (lm.backoffs[previous] + lm.unigrams[word]) + lm.bonus


@njit(cache=True, nogil=True)
def advance(
    frames: Floats,
    blank: int,
    space: int,
    estimates: Estimates,
    tree: Ints,
    size: int,
    nodes: Ints,
    scores: Floats,
    beam: int,
    margin: float,
) -> tuple[int, Ints, Floats]:
    """Advance a beam, `nodes` [b] and `scores` [b, 4], through `frames` [t, labels].

    `tree` grows in place from `size` rows. Returns its size and the new beam, the best first.
    """
    labels = frames.shape[1]
    (known, known_ahead, known_words), (new, new_ahead, new_words) = estimates.known, estimates.new
    weight, bonus, outside = estimates.weight, estimates.bonus, estimates.outside
    max_ahead = max(bonus, new_ahead.max(), outside)
    pool = np.empty((beam * (labels + 1), 4))
    origin = np.empty((len(pool), 2), np.int32)  # a node, and the label that extends it or −1
    merged = np.empty((beam, labels), np.bool_)
    for frame in frames:
        count, best, worst = len(nodes), -np.inf, np.inf
        sums = np.logaddexp(scores[:, BLANK], scores[:, NON_BLANK])
        merged[:count] = False
        for i, node in enumerate(nodes):
            tree[node, SLOT] = i + 1
        for i, node in enumerate(nodes):
            last, parent = tree[node, LABEL], tree[node, PARENT]
            # A run of spaces is one space, even with blanks in it.
            p_label = (sums[i] if last == space else scores[i, NON_BLANK]) + frame[last]
            j = tree[parent, SLOT] - 1
            if j >= 0:
                before = scores[j, BLANK] if tree[parent, LABEL] == last else sums[j]
                p_label = np.logaddexp(p_label, before + frame[last])
                merged[j, last] = True
            k, n, ahead = tree[node, KNOWN], tree[node, NEW], 0.0
            if last != space:
                ahead = _unfinished(known_ahead, new_ahead, k, n, weight, bonus, outside)
            p_blank = sums[i] + frame[blank]
            total = np.logaddexp(p_blank, p_label) + scores[i, LM] + ahead
            _put(pool, origin, i, p_blank, p_label, scores[i, LM], total, node, -1)
            best, worst = max(best, total), min(worst, total)
        floor = worst if count == beam else -np.inf  # what a new prefix must beat in a full beam
        likeliest = np.argsort(-frame)
        for i, node in enumerate(nodes):
            tree[node, SLOT] = 0
            last, lm, k, n = tree[node, LABEL], scores[i, LM], tree[node, KNOWN], tree[node, NEW]
            for label in likeliest:
                if sums[i] + frame[label] + lm + max_ahead < max(best - margin, floor):
                    break
                if merged[i, label] or label == blank or label == last == space:
                    continue
                if label == space:
                    ahead = _finished(estimates, known_words[k], new_words[n], tree[node, PREVIOUS])
                else:
                    a, b = known[k, label], new[n, label]
                    ahead = _unfinished(known_ahead, new_ahead, a, b, weight, bonus, outside)
                lm_next = lm + ahead
                p_label = (scores[i, BLANK] if label == last else sums[i]) + frame[label]
                total = p_label + lm_next
                if total > max(best - margin, floor):
                    finished = lm_next if label == space else lm
                    _put(pool, origin, count, -np.inf, p_label, finished, total, node, label)
                    best = max(best, total)
                    count += 1
        totals = pool[:count, TOTAL]
        kept = np.flatnonzero((totals >= best - margin) & (totals > -np.inf))
        kept = kept[np.argsort(-totals[kept])[:beam]]
        nodes, scores = origin[kept, 0], pool[kept]
        size = _extend(tree, size, nodes, origin[kept, 1], space, known, new, known_words)
    return size, nodes, scores


@njit(cache=True, nogil=True)
def _extend(
    tree: Ints,
    size: int,
    nodes: Ints,
    labels: Ints,
    space: int,
    known: Ints,
    new: Ints,
    words: Ints,
) -> int:
    """Move each node to its child by its label, if it has a label. Returns the tree's size."""
    for i in np.flatnonzero(labels >= 0):
        parent, label = nodes[i], labels[i]
        child = tree[parent, CHILD]
        while child and tree[child, LABEL] != label:
            child = tree[child, SIBLING]
        if not child:
            child = size
            size += 1
            tree[child, PARENT], tree[child, LABEL] = parent, label
            tree[child, SIBLING], tree[parent, CHILD] = tree[parent, CHILD], child
            tree[child, KNOWN] = ROOT if label == space else known[tree[parent, KNOWN], label]
            tree[child, NEW] = ROOT if label == space else new[tree[parent, NEW], label]
            ended = max(words[tree[parent, KNOWN]], UNK)
            tree[child, PREVIOUS] = ended if label == space else tree[parent, PREVIOUS]
        nodes[i] = child
    return size


@njit(cache=True, nogil=True)
def _put(
    pool: Floats,
    origin: Ints,
    row: int,
    blank: float,
    p_label: float,
    lm: float,
    total: float,
    node: int,
    label: int,
) -> None:
    pool[row, BLANK], pool[row, NON_BLANK] = blank, p_label
    pool[row, LM], pool[row, TOTAL] = lm, total
    origin[row, 0], origin[row, 1] = node, label


@njit(cache=True, nogil=True)
def spell(tree: Ints, nodes: Ints, characters: Ints, longest: int) -> Ints:
    """Return each node's prefix as code points, padded with zeros: [nodes, longest]."""
    texts = np.zeros((len(nodes), longest), np.uint32)
    for i, node in enumerate(nodes):
        length = 0
        while node != ROOT:
            texts[i, length] = characters[tree[node, LABEL]]
            node, length = tree[node, PARENT], length + 1
        texts[i, :length] = texts[i, :length][::-1].copy()
    return texts
