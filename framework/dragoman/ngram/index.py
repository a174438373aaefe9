"""The n-grams of a text, numbered once for all the models that are built on it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numba import njit

from dragoman.arrays import Ints
from dragoman.ngram.text import BOS, UNK, Query, Text
from dragoman.stored import Stored

ROOT = 0
ABSENT = -1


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
    def of(cls, text: Text, order: int) -> tuple[NgramIndex, Ints]:
        """The index, and for each token the longest n-gram that ends there."""
        size = len(text.vocabulary)
        keys: list[Ints] = [np.array([ABSENT]), np.arange(size)]
        suffixes: list[Ints] = [np.zeros(1 + size, np.int32)]
        ends = [1, 1 + size]
        nodes = leaves = text.tokens + 1
        for _ in range(1, order):
            nodes, new_keys, new_suffixes = _extend(text.tokens, text.starts, nodes, ends[-1])
            leaves = np.maximum(leaves, nodes)
            keys.append(new_keys)
            suffixes.append(new_suffixes)
            ends.append(ends[-1] + len(new_keys))
        all_keys = np.concatenate(keys)
        slots = _table(all_keys, len(all_keys), 1 << (2 * len(all_keys)).bit_length())
        return cls(all_keys, np.concatenate(suffixes), np.array(ends), slots), leaves

    def __len__(self) -> int:
        return len(self.keys)

    def lookup(self, query: Query) -> tuple[Ints, Ints]:
        """Nodes or −1, shortest first: the contexts [tokens, order] and n-grams [words, order]."""
        if id(self) not in query.memo:
            found = _lookup(self.keys, self.slots, self.ends, query.tokens, query.at, query.words)
            query.memo[id(self)] = found, self  # holding the index keeps its id unique
        return query.memo[id(self)][0]


@njit(cache=True, inline="always")
def _key(context: int, word: int) -> int:
    return (context << 32) | word  # numba widens to 64 bits


@njit(cache=True, inline="always")
def _slot(keys: Ints, slots: Ints, key: int) -> int:
    """Where `key` is, or else the free slot where it belongs."""
    mask = len(slots) - 1
    slot = ((key * 0x2545F4914F6CDD1D) >> 33) & mask
    while slots[slot] != ABSENT and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@njit(cache=True)
def _table(keys: Ints, count: int, capacity: int) -> Ints:
    slots = np.full(capacity, ABSENT, np.int32)
    for node in range(count):
        slots[_slot(keys, slots, keys[node])] = node
    return slots


@njit(cache=True, nogil=True)
def _extend(tokens: Ints, starts: Ints, shorter: Ints, first: int) -> tuple[Ints, Ints, Ints]:
    """From each token's (n−1)-gram to its n-gram, numbering the new nodes from `first`."""
    nodes = np.full(len(tokens), ABSENT, np.int32)
    keys = np.empty(len(tokens), np.int64)
    suffixes = np.empty(len(tokens), np.int32)
    count = sentence = 0
    capacity = 1 << 12
    while sentence < len(starts) - 1:
        capacity *= 4
        slots = _table(keys, count, capacity)
        while sentence < len(starts) - 1:
            start, end = starts[sentence], starts[sentence + 1]
            if 2 * (count + end - start) > capacity:
                break
            for t in range(start + 1, end):
                if shorter[t - 1] != ABSENT:
                    key = _key(shorter[t - 1], tokens[t])
                    slot = _slot(keys, slots, key)
                    if slots[slot] == ABSENT:
                        slots[slot], keys[count], suffixes[count] = count, key, shorter[t]
                        count += 1
                    nodes[t] = first + slots[slot]
            sentence += 1
    return nodes, keys[:count].copy(), suffixes[:count].copy()


@njit(cache=True, nogil=True)
def _lookup(
    keys: Ints, slots: Ints, ends: Ints, tokens: Ints, at: Ints, words: Ints
) -> tuple[Ints, Ints]:
    order, size = len(ends) - 1, ends[1] - 1
    contexts = np.full((len(tokens), order), ABSENT, np.int32)
    contexts[:, 0] = ROOT
    for t in range(len(tokens) if order > 1 else 0):
        word = tokens[t] if tokens[t] < size else UNK
        contexts[t, 1] = 1 + word
        for n in range(2, order):
            if t == 0 or word == BOS or contexts[t, n - 1] == ABSENT:
                break
            contexts[t, n] = slots[_slot(keys, slots, _key(contexts[t - 1, n - 1], word))]
    ngrams = np.full((len(words), order), ABSENT, np.int32)
    for i in range(len(words)):
        if words[i] >= size:
            continue
        ngrams[i, 0] = 1 + words[i]
        for n in range(1, order):
            context = contexts[at[i], n]
            if context == ABSENT or ngrams[i, n - 1] == ABSENT:
                break
            ngrams[i, n] = slots[_slot(keys, slots, _key(context, words[i]))]
    return contexts, ngrams
