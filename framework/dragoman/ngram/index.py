"""The n-gram index: a text's n-grams, numbered once for all the LMs that are built on it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Ints
from dragoman.ngram.ids import ABSENT
from dragoman.ngram.query import Query
from dragoman.stored import Stored


@dataclass
class NgramIndex(Stored, tag="ngram_index"):
    """A hashed trie. Node 0 is the empty n-gram, node 1 + w is word w, and longer ones follow.

    keys      [nodes]      the node without its last word, times 2³², plus that word
    suffixes  [nodes]      the node without its first word
    ends      [order + 1]  the n-grams of length n are the nodes from ends[n − 1] up to ends[n]
    slots     [2^b]        open-addressed table of the nodes, by key
    """

    keys: Ints
    suffixes: Ints
    ends: Ints
    slots: Ints

    @classmethod
    def of(cls, tokens: Ints, starts: Ints, size: int, order: int) -> tuple[NgramIndex, Ints]:
        """Index the sentences tokens[starts[i]:starts[i + 1]], over a vocabulary of this `size`.

        Also returns, for each token, the node of the longest n-gram that ends there.
        """
        from dragoman.ngram.index_kernels import extend, hash_table

        keys: list[Ints] = [np.array([ABSENT]), np.arange(size)]
        suffixes: list[Ints] = [np.zeros(1 + size, np.int32)]
        ends = [1, 1 + size]
        nodes = leaves = tokens + 1
        for _ in range(1, order):
            nodes, new_keys, new_suffixes = extend(tokens, starts, nodes, ends[-1])
            leaves = np.maximum(leaves, nodes)
            keys.append(new_keys)
            suffixes.append(new_suffixes)
            ends.append(ends[-1] + len(new_keys))
        all_keys = np.concatenate(keys)
        slots = hash_table(all_keys, 1 << (2 * len(all_keys)).bit_length())
        return cls(all_keys, np.concatenate(suffixes), np.array(ends), slots), leaves

    def __len__(self) -> int:
        return len(self.keys)

    def lookup(self, query: Query) -> tuple[Ints, Ints]:
        """Find the contexts [tokens, order] and n-grams [words, order], shortest first, or −1."""
        if id(self) not in query.memo:
            from dragoman.ngram.index_kernels import lookup

            found = lookup(self.keys, self.slots, self.ends, query.tokens, query.at, query.words)
            query.memo[id(self)] = found, self  # holding the index keeps its id unique
        return query.memo[id(self)][0]
