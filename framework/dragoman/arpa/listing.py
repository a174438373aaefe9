"""Converts between an index and n-grams as rows of word ids. A block is an array [n-grams, n]."""

from collections.abc import Sequence

import numpy as np

from dragoman.arrays import Ints, offsets
from dragoman.ngram.bank import Bank
from dragoman.ngram.index import NgramIndex
from dragoman.ngram.text import Vocabulary


def build_index(
    vocabulary: Vocabulary, blocks: Sequence[Ints], order: int
) -> tuple[NgramIndex, Ints]:
    """Index the rows and every part of them, up to `order`. Return each row's node too."""
    tokens = np.concatenate([block.ravel() for block in blocks], dtype=np.int32)
    starts = offsets(np.concatenate([np.full(len(block), block.shape[1]) for block in blocks]))
    index, leaves = NgramIndex.of(tokens, starts, len(vocabulary), order)
    return index, leaves[starts[1:] - 1]


def nodes_of_order(index: NgramIndex, n: int) -> Ints:
    """Return the nodes of the n-grams of length n. The root is the only one of length 0."""
    return np.arange(index.ends[n - 1] if n else 0, index.ends[n])


def ngrams_of(index: NgramIndex, nodes: Ints, n: int) -> Ints:
    """Return the word ids [nodes, n] of nodes of length n."""
    rows = np.empty((len(nodes), n), np.int32)
    for column in reversed(range(n)):
        nodes, rows[:, column] = np.divmod(index.keys[nodes], 1 << 32)
    return rows


def blocks_of(bank: Bank, member: int | None = None) -> list[Ints]:
    """List the n-grams that have their own probability in a member, or else all in the index."""
    index = bank.index
    levels = [nodes_of_order(index, n) for n in range(1, len(index.ends))]
    if member is not None:
        owned = np.diff(bank.probabilities[:, [member]].indptr) > 0
        levels = [nodes[owned[nodes]] for nodes in levels]
    return [ngrams_of(index, nodes, n) for n, nodes in enumerate(levels, 1)]
