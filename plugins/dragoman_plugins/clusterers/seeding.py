"""Starting means for k-means on the sphere."""

from __future__ import annotations

import numpy as np

from dragoman.arrays import Floats, Ints, Vectors, dense


def kmeans_plus_plus(points: Vectors, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Which k of the unit rows [n, d], with `weights` [n], to start from.

    Greedy k-means++ (Arthur and Vassilvitskii, 2007). With D(x) = 1 − the cosine to the nearest
    seed so far, draw 2 + ln k candidates with probability ∝ weight·D(x), and keep the one that
    leaves the least Σ weight·D(x).
    """
    # For sparse rows this is an inverted index: a candidate meets only rows that share a term.
    columns = np.ascontiguousarray(points.T) if isinstance(points, np.ndarray) else points.T.tocsr()
    seeds = np.empty(k, np.intp)
    nearest = np.full(len(weights), -1, np.float32)
    for h in range(k):
        mass = np.cumsum(weights * np.maximum(1 - nearest, 0), dtype=np.float64)
        draws = rng.random(2 + int(np.log(k)) if h else 1) * mass[-1]
        candidates = np.searchsorted(mass, draws)
        cosines = np.maximum(dense(points[candidates] @ columns), nearest)
        best = np.argmax(cosines @ weights)
        seeds[h], nearest = candidates[best], cosines[best]
    return seeds
