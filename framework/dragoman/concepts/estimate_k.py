"""How many concepts there are, without labels."""

from __future__ import annotations

import numpy as np

from dragoman.arrays import Floats, Ints, Vectors, one_hot, row_norms
from dragoman.concepts.neighbours import cut, reduced, ward

_SAMPLE = 5000


def estimate_k(vectors: Vectors, seed: int) -> int:
    """The cut of Ward's tree with the best silhouette, for unit rows [n, d]."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero(row_norms(vectors)))[:_SAMPLE]
    if len(rows) < 4:
        return max(len(rows), 1)
    points = reduced(vectors[rows], rng)
    merges = ward(points)
    candidates = np.unique(np.geomspace(2, len(rows) // 2, 60).round().astype(int)).tolist()
    return max(candidates, key=lambda k: _silhouette(points, cut(merges, k), k))


def _silhouette(points: Floats, labels: Ints, k: int) -> float:
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    sums = points @ (one_hot(labels, k).T @ points).T
    inside = 1 - (sums[own] - 1) / np.maximum(sizes[labels] - 1, 1)
    sums[own] = -np.inf
    outside = 1 - (sums / sizes).max(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)
    return float(np.mean(widths * (sizes[labels] > 1)))
