"""The loops over frames of CTC prefix beam search (Hannun et al., 2014).

Prefixes are the nodes of a tree, one row each. A trie is a table [nodes, labels] of next nodes:
0 is outside the lexicon, 1 is the root, and the gap leads to the root after a whole word.
"""

from __future__ import annotations

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints

# The columns of the tree. The last two are the last word's place in each trie.
PARENT, LABEL, CHILD, SIBLING, SLOT, KNOWN, NEW = range(7)
# The columns of a beam's scores: ln P of the alignments that end in a blank, and in a letter;
# the LM's share for the finished words; and the sum by which prefixes are ranked.
BLANK, LETTER, WORDS, TOTAL = range(4)
ROOT = 1


@njit(cache=True, nogil=True)
def trie(text: Ints, labels: int, gap: int) -> Ints:
    """Of the words in `text`, each of which is followed by the gap."""
    table = np.zeros((len(text) + 2, labels), np.int32)
    node, size = ROOT, 2
    for label in text:
        if label == gap:
            table[node, label] = ROOT
        elif table[node, label] == 0:
            table[node, label] = size
            size += 1
        node = table[node, label]
    return table[:size].copy()


@njit(cache=True, nogil=True)
def advance(
    frames: Floats,
    blank: int,
    gap: int,
    tries: tuple[Ints, Ints],
    guesses: Floats,
    tree: Ints,
    size: int,
    nodes: Ints,
    scores: Floats,
    beam: int,
    margin: float,
) -> tuple[int, Ints, Floats]:
    """Take a beam, `nodes` [b] and `scores` [b, 4], through `frames` [t, labels].

    A word is charged guesses[1] from its first letter, or guesses[0] once it leaves both tries.
    `tree` grows in place from `size` rows. Returns its size and the new beam, the best first.
    """
    labels = frames.shape[1]
    known, new = tries
    found = np.empty((beam * (labels + 1), 4))
    origin = np.empty((len(found), 2), np.int32)  # a node, and the label that extends it or −1
    merged = np.empty((beam, labels), np.bool_)
    for frame in frames:
        count, best = len(nodes), -np.inf
        sums = np.logaddexp(scores[:, BLANK], scores[:, LETTER])
        merged[:count] = False
        for i, node in enumerate(nodes):
            tree[node, SLOT] = i + 1
        for i, node in enumerate(nodes):
            last, parent = tree[node, LABEL], tree[node, PARENT]
            # A run of gaps is one gap, even with blanks in it.
            letter = (sums[i] if last == gap else scores[i, LETTER]) + frame[last]
            j = tree[parent, SLOT] - 1
            if j >= 0:
                before = scores[j, BLANK] if tree[parent, LABEL] == last else sums[j]
                letter = np.logaddexp(letter, before + frame[last])
                merged[j, last] = True
            ahead = 0.0 if last == gap else guesses[int(tree[node, KNOWN] + tree[node, NEW] > 0)]
            silent = sums[i] + frame[blank]
            total = np.logaddexp(silent, letter) + scores[i, WORDS] + ahead
            _put(found, origin, i, silent, letter, scores[i, WORDS], total, node, -1)
            best = max(best, total)
        kindest = guesses.max()
        for i, node in enumerate(nodes):
            tree[node, SLOT] = 0
            last, words = tree[node, LABEL], scores[i, WORDS]
            for label in range(labels):
                letter = (scores[i, BLANK] if label == last else sums[i]) + frame[label]
                if letter + words + kindest < best - margin or merged[i, label]:
                    continue
                if label == blank or label == last == gap:
                    continue
                inside = known[tree[node, KNOWN], label] + new[tree[node, NEW], label] > 0
                charged = words + guesses[int(inside)]
                finished = charged if label == gap else words
                _put(found, origin, count, -np.inf, letter, finished, letter + charged, node, label)
                best = max(best, letter + charged)
                count += 1
        totals = found[:count, TOTAL]
        kept = np.flatnonzero((totals >= best - margin) & (totals > -np.inf))
        kept = kept[np.argsort(-totals[kept])[:beam]]
        nodes, scores = origin[kept, 0], found[kept]
        size = _grow(tree, size, nodes, origin[kept, 1], gap, tries)
    return size, nodes, scores


@njit(cache=True, nogil=True)
def _grow(
    tree: Ints, size: int, nodes: Ints, labels: Ints, gap: int, tries: tuple[Ints, Ints]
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
            tree[child, KNOWN] = ROOT if label == gap else tries[0][tree[parent, KNOWN], label]
            tree[child, NEW] = ROOT if label == gap else tries[1][tree[parent, NEW], label]
        nodes[i] = child
    return size


@njit(cache=True, nogil=True)
def _put(
    found: Floats,
    origin: Ints,
    row: int,
    blank: float,
    letter: float,
    words: float,
    total: float,
    node: int,
    label: int,
) -> None:
    found[row, BLANK], found[row, LETTER] = blank, letter
    found[row, WORDS], found[row, TOTAL] = words, total
    origin[row, 0], origin[row, 1] = node, label


@njit(cache=True, nogil=True)
def spell(tree: Ints, nodes: Ints, characters: Ints, longest: int) -> Ints:
    """Each node's prefix as code points, padded with zeros: [nodes, longest]."""
    texts = np.zeros((len(nodes), longest), np.uint32)
    for i, node in enumerate(nodes):
        length = 0
        while node != ROOT:
            texts[i, length] = characters[tree[node, LABEL]]
            node, length = tree[node, PARENT], length + 1
        texts[i, :length] = texts[i, :length][::-1].copy()
    return texts
