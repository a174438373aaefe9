"""The compiled loop of `bayes`."""

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints
from dragoman.ngram import BOS, EOS


@njit(cache=True, fastmath=True)
def update_weights(
    prior: Floats,
    members: Floats,
    background: Floats,
    tokens: Ints,
    backoffs: Floats,
    floor_weight: float,
) -> tuple[Floats, Floats]:
    """Update the members' weights by Bayes' rule, after each word.

    weight_h ∝ weight_h · (floor_weight·P_background + (1 − floor_weight)·P_h)^¾

    The power tempers the evidence, since words are not independent given the member. `members`
    [words, k] and `background` [words] are for every token but `<s>`, and the first. Returns the
    weights after each token [tokens, k], and as signals their concentration and Σ_h weight_h ·
    `backoffs`[token, h].
    """
    k = len(prior)
    weights = np.empty((len(tokens), k))
    signals = np.empty((len(tokens), 2))
    word = -1
    for t in range(len(tokens)):
        word += t > 0 and tokens[t] != BOS
        if t == 0 or tokens[t] == BOS or tokens[t] == EOS:
            weights[t] = prior
        elif background[word] == 0:
            weights[t] = weights[t - 1]
        else:
            floor, total = floor_weight * background[word], 0.0
            for h in range(k):
                root = np.sqrt(floor + (1 - floor_weight) * members[word, h])
                weights[t, h] = (weights[t - 1, h] + 1e-9) * root * np.sqrt(root)
                total += weights[t, h]
            weights[t] *= 1 / total
        squares = backoff = 0.0
        for h in range(k):
            squares += weights[t, h] * weights[t, h]
            backoff += weights[t, h] * backoffs[t, h]
        signals[t, 0], signals[t, 1] = np.log(squares), backoff
    return weights, signals
