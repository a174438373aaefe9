"""Estimates the weights of a linear interpolation by EM."""

import numpy as np

from dragoman.arrays import Floats

MAX_STEPS = 1000


def best_weights(probabilities: Floats, steps: int = MAX_STEPS) -> Floats:
    """Return the weights [LMs] that maximise the likelihood of held-out words [words, LMs].

    λ_i ← mean_w λ_i·P_i(w) / Σ_j λ_j·P_j(w) (Jelinek and Mercer, 1980).
    """
    weights = np.full(probabilities.shape[1], 1 / probabilities.shape[1])
    for _ in range(steps):
        earlier = weights
        weights = weights * (probabilities.T @ (1 / (probabilities @ weights))) / len(probabilities)
        if np.abs(weights - earlier).max() < 1e-7:
            break
    return weights
