"""Seeds k-means on the sphere, by k-means++."""

from __future__ import annotations

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, Vectors


def kmeans_plus_plus(points: Vectors, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Choose k of the unit rows [n, d], which have `weights` [n], to start from.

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
        cosines = np.maximum(dense_product(points[candidates], columns), nearest)
        best = np.argmax(cosines @ weights)
        seeds[h], nearest = candidates[best], cosines[best]
    return seeds


def dense_product(rows: Vectors, columns: Vectors) -> Floats:
    """Return `rows @ columns`, dense. SciPy's sparse product is slow where the result is full."""
    if isinstance(rows, np.ndarray) or isinstance(columns, np.ndarray):
        return rows @ columns
    terms = columns[rows.indices]
    terms.data *= np.repeat(rows.data, np.diff(terms.indptr))
    summands = terms.data, terms.indices, terms.indptr[rows.indptr]  # `toarray` adds them up
    return scipy.sparse.csr_array(summands, (rows.shape[0], columns.shape[1])).toarray()
