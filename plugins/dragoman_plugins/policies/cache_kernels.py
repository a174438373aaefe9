"""The compiled loops of `cache`."""

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints, Mask
from dragoman.ngram import BOS, EOS


@njit(cache=True)
def count_repeats(
    tokens: Ints, starts: Ints, dialog_of: Ints, size: int, ages: Ints
) -> tuple[Floats, Floats]:
    """Count each word's repeats at each age, and the tokens that could have been: [size, ages]."""
    hits, chances = np.zeros((size, len(ages))), np.zeros((size, len(ages)))
    group = np.searchsorted(ages, np.arange(ages[-1] + 1), side="right") - 1
    last, seen, distinct = np.full(size, -1), np.empty(size, np.int64), 0
    for s in range(len(dialog_of)):
        if s and dialog_of[s] != dialog_of[s - 1]:
            for i in range(distinct):
                last[seen[i]] = -1
            distinct = 0
        for i in range(distinct):
            chances[seen[i], group[min(s - last[seen[i]], ages[-1])]] += starts[s + 1] - starts[s]
        words = tokens[starts[s] + 1 : starts[s + 1] - 1]
        for word in words:
            if last[word] >= 0:
                hits[word, group[min(s - last[word], ages[-1])]] += 1
        for word in words:
            if last[word] < 0:
                seen[distinct] = word
                distinct += 1
            last[word] = s
    return hits, chances


@njit(cache=True, fastmath=True)
def cache_scores(
    history: Ints,
    ages: Ints,
    weights: Floats,
    same_role: Mask,
    cached: Ints,
    rescaled: Floats,
    order: int,
    tokens: Ints,
    at: Ints,
    by_position: Ints,
    words: Ints,
    background: Floats,
) -> tuple[Floats, Floats]:
    """Return the cache's probabilities [words, order + 1] and signals [tokens, 5·(order + 1)].

    Expert n < order is the weighted share of each word among those said after the same n words
    of context. The last is `rescaled` [tokens, cached], normalised. One with nothing to go on gives
    the background. Each one's signals are its mass, its largest share, its share of `</s>`, its
    share from the same role, and the recency of its last match. `by_position` sorts `at`.
    """
    probabilities = np.empty((len(words), order + 1))
    signals = np.zeros((len(tokens), order + 1, 5))
    end = len(cached)  # the column of `</s>`
    column = np.searchsorted(cached, history)
    shares, mass = np.zeros((order + 1, end + 1)), np.zeros(order + 1)
    asked = 0
    for t in range(len(tokens)):
        shares[1:] = 0
        shares[order, :end] = rescaled[t]
        signals[t, 0] = signals[0, 0]  # single words have no context, and are counted only once
        for j in range(len(history)):
            for n in range(min(t, 1), order):
                if n and (n > j or n > t + 1 or history[j - n] != tokens[t + 1 - n]):
                    break
                if history[j] == BOS or (n and history[j - n] == EOS):
                    break
                shares[n, end if history[j] == EOS else column[j]] += weights[j]
                signals[t, n, 3] += weights[j] * same_role[j]
                signals[t, n, 4] = 1 / ages[j]
        for n in range(min(t, 1), order + 1):
            mass[n], most = 0.0, 0.0
            for c in range(end + 1):
                mass[n] += shares[n, c]
                most = max(most, shares[n, c])
            signals[t, n, 0] = np.log(mass[n] + 1e-3)
            if mass[n] > 0:
                signals[t, n, 1], signals[t, n, 2] = most / mass[n], shares[n, end] / mass[n]
                signals[t, n, 3] /= mass[n]
        while asked < len(words) and at[by_position[asked]] == t:
            i = by_position[asked]
            c = end if words[i] == EOS else int(np.searchsorted(cached, words[i]))
            found = words[i] == EOS or (c < end and cached[c] == words[i])
            for n in range(order + 1):
                probabilities[i, n] = found * shares[n, c] / mass[n] if mass[n] else background[i]
            asked += 1
    return probabilities, signals.reshape(len(tokens), -1)
