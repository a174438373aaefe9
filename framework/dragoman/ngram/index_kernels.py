"""The index's compiled loops, apart from it so that opening a model does not import numba."""

from __future__ import annotations

import numpy as np
from numba import njit

from dragoman.arrays import Ints, Mask
from dragoman.ngram.ids import ABSENT, BOS, ROOT, UNK
from dragoman.ngram.prefetch import AHEAD, prefetch

BATCH = 1 << 12  # tokens that are looked up together


@njit(cache=True, inline="always")
def _key(context: int, word: int) -> int:
    return (context << 32) | word  # numba widens to 64 bits


@njit(cache=True, inline="always")
def _hash(key: int, capacity: int) -> int:
    """Return the first slot to try, in a table whose capacity is a power of two."""
    return ((key * 0x2545F4914F6CDD1D) >> 33) & (capacity - 1)


def hash_table(keys: Ints, capacity: int) -> Ints:
    """Return the slots of an open-addressed table of distinct keys."""
    return _insert(keys, np.full(capacity, ABSENT, np.int32))


@njit(cache=True)
def _insert(keys: Ints, slots: Ints) -> Ints:
    capacity = len(slots)
    for node in range(len(keys)):
        prefetch(slots, _hash(keys[min(node + AHEAD, len(keys) - 1)], capacity))
        slot = _hash(keys[node], capacity)
        while slots[slot] != ABSENT:
            slot = (slot + 1) & (capacity - 1)
        slots[slot] = node
    return slots


@njit(cache=True, inline="always")
def _slot(keys: Ints, slots: Ints, key: int) -> int:
    """Return the slot of `key`, or else the free slot where it belongs."""
    slot = _hash(key, len(slots))
    # Unsigned indices spare numba its check for negative ones.
    while slots[np.uint64(slot)] != ABSENT and keys[np.uint32(slots[np.uint64(slot)])] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@njit(cache=True, nogil=True)
def _search(keys: Ints, slots: Ints, wanted: Ints, found: Ints) -> None:
    """Put in `found` the node of each wanted key, or −1. Negative keys are passed over."""
    capacity, last = len(slots), len(wanted) - 1
    for i in range(len(wanted)):
        prefetch(slots, _hash(wanted[min(i + 2 * AHEAD, last)], capacity))
        prefetch(keys, slots[np.uint64(_hash(wanted[min(i + AHEAD, last)], capacity))])
        if wanted[i] >= 0:
            found[i] = slots[np.uint64(_slot(keys, slots, wanted[i]))]


def extend(tokens: Ints, starts: Ints, shorter: Ints, first: int) -> tuple[Ints, Ints, Ints]:
    """Number the n-grams from `first`, given the (n−1)-gram that ends at each token.

    Returns each token's n-gram or −1, and the new nodes' keys and suffixes. The arrays are NumPy's,
    since it asks for huge pages and numba does not.
    """
    nodes = np.full(len(tokens), ABSENT, np.int32)
    keys, suffixes = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.int32)
    opens = np.zeros(len(tokens) + 1, np.bool_)
    opens[starts] = True
    slots, count = hash_table(keys[:0], 4 * BATCH), 0
    for start in range(1, len(tokens), BATCH):
        if 2 * (count + BATCH) > len(slots):
            slots = hash_table(keys[:count], 4 * len(slots))
        count = _extend(tokens, opens, shorter, first, start, nodes, keys, suffixes, slots, count)
    return nodes, keys[:count].copy(), suffixes[:count].copy()


@njit(cache=True, nogil=True)
def _extend(
    tokens: Ints,
    opens: Mask,
    shorter: Ints,
    first: int,
    start: int,
    nodes: Ints,
    keys: Ints,
    suffixes: Ints,
    slots: Ints,
    count: int,
) -> int:
    """Add the batch of tokens from `start`, and return the number of n-grams so far."""
    end = min(start + BATCH, len(tokens))
    wanted = np.empty(end - start, np.int64)
    for t in range(start, end):
        wanted[t - start] = ABSENT if opens[t] else _key(shorter[t - 1], tokens[t])
    _search(keys, slots, wanted, nodes[start:end])
    for t in range(start, end):
        key = wanted[t - start]
        if nodes[t] != ABSENT:
            nodes[t] += first
        elif key >= 0:
            slot = _slot(keys, slots, key)
            if slots[slot] == ABSENT:
                slots[slot], keys[count], suffixes[count] = count, key, shorter[t]
                count += 1
            nodes[t] = first + slots[slot]
    return count


@njit(cache=True, nogil=True)
def lookup(
    keys: Ints, slots: Ints, ends: Ints, tokens: Ints, at: Ints, words: Ints
) -> tuple[Ints, Ints]:
    """Do `NgramIndex.lookup` one order at a time, so that no memory access waits for another."""
    order, size = len(ends) - 1, ends[1] - 1
    contexts = np.full((len(tokens), order), ABSENT, np.int32)
    ngrams = np.full((len(words), order), ABSENT, np.int32)
    wanted = np.empty(max(len(tokens), len(words)), np.int64)
    for t in range(len(tokens)):
        contexts[t, 0] = ROOT
        if order > 1:
            contexts[t, 1] = 1 + (tokens[t] if tokens[t] < size else UNK)
    for n in range(2, order):
        for t in range(len(tokens)):
            closed = t == 0 or tokens[t] == BOS or contexts[t, n - 1] == ABSENT
            wanted[t] = ABSENT if closed else _key(contexts[t - 1, n - 1], contexts[t, 1] - 1)
        _search(keys, slots, wanted[: len(tokens)], contexts[:, n])
    for i in range(len(words)):
        ngrams[i, 0] = 1 + words[i] if words[i] < size else ABSENT
    for n in range(1, order):
        for i in range(len(words)):
            t, word = at[i], words[i]
            if ngrams[i, n - 1] == ABSENT:
                wanted[i] = ABSENT
            elif n + 1 < order and t + 1 < len(tokens) and tokens[t + 1] == word != BOS:
                # In running text, the n-gram has been found as the next word's context.
                wanted[i], ngrams[i, n] = ABSENT, contexts[t + 1, n + 1]
            else:
                wanted[i] = _key(contexts[t, n], word)
        _search(keys, slots, wanted[: len(words)], ngrams[:, n])
    return contexts, ngrams
