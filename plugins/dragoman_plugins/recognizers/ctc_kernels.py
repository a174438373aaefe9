"""The loops over frames of CTC prefix beam search (Hannun et al., 2014).

Prefixes are the nodes of a tree, one row each. A trie is a table [nodes, labels] of next nodes:
0 is outside the lexicon, 1 is the root, and the space leads to the root after a whole word.
"""

from __future__ import annotations

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints

# The columns of the tree. The last two are the last word's place in each trie.
PARENT, LABEL, CHILD, SIBLING, SLOT, KNOWN, NEW = range(7)
# The columns of a beam's scores: ln P of the alignments that end in a blank, and in a label;
# the LM's score for the finished words; and the sum by which prefixes are ranked.
BLANK, NON_BLANK, LM, TOTAL = range(4)
ROOT = 1


@njit(cache=True, nogil=True)
def trie(text: Ints, scores: Floats, labels: int, space: int) -> tuple[Ints, Floats]:
    """Build the trie of the words in `text`, each of which is followed by the space.

    Also gives each node's look-ahead (Ortmanns and Ney, 2000), [nodes, 2]: the best of `scores`
    [words] among the words below it, and that of the word that ends there. Either may be −inf.
    """
    table = np.zeros((len(text) + 2, labels), np.int32)
    ahead = np.full((len(text) + 2, 2), -np.inf)
    node, size, word = ROOT, 2, 0
    for label in text:
        if label == space:
            table[node, label] = ROOT
            ahead[node, 1] = max(ahead[node, 1], scores[word])
            node, word = ROOT, word + 1
            continue
        if table[node, label] == 0:
            table[node, label] = size
            size += 1
        node = table[node, label]
        ahead[node, 0] = max(ahead[node, 0], scores[word])
    return table[:size].copy(), ahead[:size].copy()


@njit(cache=True, nogil=True)
def advance(
    frames: Floats,
    blank: int,
    space: int,
    tries: tuple[Ints, Ints],
    lookahead: tuple[Floats, Floats],
    outside: float,
    tree: Ints,
    size: int,
    nodes: Ints,
    scores: Floats,
    beam: int,
    margin: float,
) -> tuple[int, Ints, Floats]:
    """Advance a beam, `nodes` [b] and `scores` [b, 4], through `frames` [t, labels].

    A word's LM score is its better `lookahead` in the two tries, or `outside` once it leaves both.
    `tree` grows in place from `size` rows. Returns its size and the new beam, the best first.
    """
    labels = frames.shape[1]
    (known, new), (known_ahead, new_ahead) = tries, lookahead
    max_ahead = max(known_ahead.max(), new_ahead.max(), outside)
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
            ahead = max(known_ahead[tree[node, KNOWN], 0], new_ahead[tree[node, NEW], 0])
            ahead = 0.0 if last == space else ahead if ahead > -np.inf else outside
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
                    ahead = max(known_ahead[k, 1], new_ahead[n, 1])
                else:
                    ahead = max(known_ahead[known[k, label], 0], new_ahead[new[n, label], 0])
                lm_next = lm + (ahead if ahead > -np.inf else outside)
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
        size = _extend(tree, size, nodes, origin[kept, 1], space, tries)
    return size, nodes, scores


@njit(cache=True, nogil=True)
def _extend(
    tree: Ints, size: int, nodes: Ints, labels: Ints, space: int, tries: tuple[Ints, Ints]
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
            tree[child, KNOWN] = ROOT if label == space else tries[0][tree[parent, KNOWN], label]
            tree[child, NEW] = ROOT if label == space else tries[1][tree[parent, NEW], label]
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
