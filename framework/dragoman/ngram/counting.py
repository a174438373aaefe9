"""Counts each member's n-grams, as expected counts.

A sentence belongs to a member with some probability, so a count is a sum of independent Bernoulli
variables. Smoothing needs only its mean and P(c = 0 … 4): Zhang and Chiang, "Kneser-Ney Smoothing
on Expected Counts" (2014). With whole memberships these are the ordinary counts.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints, Sparse
from dragoman.ngram.ids import ABSENT, ROOT
from dragoman.ngram.index import NgramIndex
from dragoman.ngram.prefetch import AHEAD, prefetch
from dragoman.ngram.text import Text

__all__ = ["Counts", "count"]


@dataclass
class Counts:
    """Expected counts. An entry is one member's n-gram; a group, its entries with one context."""

    index: NgramIndex
    size: int  # the number of members
    member: Ints  # [entries]
    node: Ints  # [entries]
    group: Ints  # [entries]
    mean: Floats  # [entries]: E[c]
    chance: Floats  # [5, entries]: P(c > 0), then P(c = 1) … P(c = 4)

    @property
    def length(self) -> Ints:
        """The n of each entry's n-gram."""
        return np.searchsorted(self.index.ends, self.node, side="right")


def count(text: Text, memberships: Sparse, order: int, continuation: bool) -> Counts:
    """Count n-grams up to `order`, given memberships [sentences, k].

    With `continuation`, a shorter n-gram counts the distinct words seen before it, as Kneser-Ney
    wants; one that starts with `<s>` has none, and keeps its own count.
    """
    index, leaves = text.ngrams(order)
    columns = memberships.tocsc()
    size = columns.shape[1]
    entry_of, group_of = np.full((2, len(index)), ABSENT, np.int32)
    nodes, groups, tables = [], [], []
    first_group = 0
    for member in range(size):
        span = slice(columns.indptr[member], columns.indptr[member + 1])
        node, table = _count(
            index.suffixes, index.ends, leaves, text.starts, columns.indices[span].astype(np.int64),
            columns.data[span].astype(np.float64), continuation, entry_of,
        )  # fmt: skip
        group, first_group = _group(index.keys, node, first_group, group_of)
        nodes.append(node)
        groups.append(group)
        tables.append(table)
    members = np.repeat(np.arange(size, dtype=np.int32), [len(node) for node in nodes])
    table = np.concatenate(tables, axis=1)
    return Counts(
        index, size, members, np.concatenate(nodes), np.concatenate(groups), table[5], table[:5]
    )


@njit(cache=True, nogil=True)
def _count(
    suffixes: Ints,
    ends: Ints,
    leaves: Ints,
    starts: Ints,
    sentences: Ints,
    weights: Floats,
    continuation: bool,
    entry_of: Ints,
) -> tuple[Ints, Floats]:
    """Return one member's nodes, and their [6, entries]: P(c > 0), P(c = 1 … 4) and E[c].

    Certain occurrences are merely counted, in `whole`. For an entry that has others, a row of
    `table` holds P(0 … 4 of them) and their mean. Rows that are never written take no memory.
    """
    order = len(ends) - 1
    tokens = 0
    for sentence in sentences:
        tokens += starts[sentence + 1] - starts[sentence]
    nodes = np.empty(min(tokens * order, len(suffixes)), np.int32)
    whole = np.empty(len(nodes), np.int32)
    fractional = np.empty(len(nodes), np.bool_)
    table = np.empty((len(nodes), 6))

    def add(node: int, p: float, used: int) -> int:
        """Add an occurrence that has probability p."""
        e = entry_of[node]
        if e == ABSENT:
            e = entry_of[node] = used
            nodes[e], whole[e], fractional[e] = node, 0, False
            used += 1
        if p == 1:
            whole[e] += 1
        else:
            if not fractional[e]:
                fractional[e] = True
                for c in range(6):
                    table[e, c] = c == 0
            for c in range(4, 0, -1):
                table[e, c] = table[e, c] * (1 - p) + table[e, c - 1] * p
            table[e, 0] *= 1 - p
            table[e, 5] += p
        return used

    used = 0
    for i, sentence in enumerate(sentences):
        for t in range(starts[sentence] + 1, starts[sentence + 1]):
            prefetch(entry_of, leaves[min(t + AHEAD, len(leaves) - 1)])
            node = leaves[t]
            while node != ROOT:
                used = add(node, weights[i], used)
                node = ROOT if continuation else suffixes[node]
    for n in range(order if continuation else 0, 1, -1):
        for e in range(used):
            prefetch(suffixes, nodes[min(e + 2 * AHEAD, used - 1)])
            prefetch(entry_of, suffixes[nodes[min(e + AHEAD, used - 1)]])
            if ends[n - 1] <= nodes[e] < ends[n]:
                used = add(suffixes[nodes[e]], 1.0 if whole[e] else 1 - table[e, 0], used)
    columns = np.zeros((6, used), np.float32)
    for e in range(used):
        entry_of[nodes[e]] = ABSENT
        columns[0, e] = 1.0 if whole[e] else 1 - table[e, 0]
        columns[5, e] = whole[e] + (table[e, 5] if fractional[e] else 0.0)
        if fractional[e]:
            for c in range(max(whole[e], 1), 5):
                columns[c, e] = table[e, c - whole[e]]
        elif whole[e] < 5:
            columns[whole[e], e] = 1.0
    return nodes[:used].copy(), columns


@njit(cache=True)
def _group(keys: Ints, nodes: Ints, first: int, group_of: Ints) -> tuple[Ints, int]:
    """Number the contexts from `first`. Lower numbers in `group_of` are earlier members'."""
    groups = np.empty(len(nodes), np.int32)
    following = first
    for e in range(len(nodes)):
        context = keys[nodes[e]] >> 32
        if group_of[context] < first:
            group_of[context] = following
            following += 1
        groups[e] = group_of[context]
    return groups, following
