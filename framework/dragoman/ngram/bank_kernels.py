"""The bank's compiled loops, apart from it so that opening a model does not import numba."""

from __future__ import annotations

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints
from dragoman.ngram.ids import ABSENT
from dragoman.ngram.prefetch import AHEAD, prefetch


@njit(cache=True, nogil=True)
def members(
    contexts: Ints,
    at: Ints,
    ngrams: Ints,
    base: Floats,
    size: int,
    p_rows: Ints,
    p_members: Ints,
    p_values: Floats,
    b_rows: Ints,
    b_members: Ints,
    b_values: Floats,
) -> Floats:
    """Evaluate the bank's recursion, from its two tables as CSR arrays: [words, members]."""
    out = np.empty((len(at), size))
    for i in range(len(at)):
        below = 0.0 if ngrams[i, 0] == ABSENT else base[ngrams[i, 0] - 1]
        for member in range(size):
            out[i, member] = below
        for n in range(ngrams.shape[1]):
            context, ngram = contexts[at[i], n], ngrams[i, n]
            if context == ABSENT:
                break
            # Unsigned indices spare numba its check for negative ones.
            for e in range(np.uint64(b_rows[context]), np.uint64(b_rows[context + 1])):
                out[i, np.uint32(b_members[e])] *= b_values[e]
            if ngram != ABSENT:
                for e in range(np.uint64(p_rows[ngram]), np.uint64(p_rows[ngram + 1])):
                    out[i, np.uint32(p_members[e])] += p_values[e]
    return out


@njit(cache=True, nogil=True)
def only_member(
    contexts: Ints,
    at: Ints,
    ngrams: Ints,
    base: Floats,
    p_rows: Ints,
    p_values: Floats,
    b_rows: Ints,
    b_values: Floats,
) -> Floats:
    """Do `members` for a bank of one, whose rows hold one value at most."""
    out = np.empty((len(at), 1))
    last = len(at) - 1
    for i in range(len(at)):
        out[i, 0] = 0.0 if ngrams[i, 0] == ABSENT else base[ngrams[i, 0] - 1]
    for n in range(ngrams.shape[1]):
        for i in range(len(at)):
            far, near = np.uint64(min(i + 2 * AHEAD, last)), np.uint64(min(i + AHEAD, last))
            prefetch(b_rows, contexts[np.uint64(at[far]), n])
            prefetch(p_rows, ngrams[far, n])
            prefetch(b_values, b_rows[max(contexts[np.uint64(at[near]), n], 0)])
            prefetch(p_values, p_rows[max(ngrams[near, n], 0)])
            context, ngram = contexts[np.uint64(at[i]), n], ngrams[i, n]
            if context >= 0 and b_rows[context] < b_rows[context + 1]:
                out[i, 0] *= b_values[np.uint64(b_rows[context])]
            if ngram >= 0 and p_rows[ngram] < p_rows[ngram + 1]:
                out[i, 0] += p_values[np.uint64(p_rows[ngram])]
    return out
