"""Dimension reduction, the nearest-neighbour graph and Ward's clustering of unit rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, Sparse, Vectors, blocks, dense, one_hot, unit_rows
from dragoman.clustering.svd import principal_directions

_DIMENSIONS = 256
_TIE = 1e-4  # the difference of two cosines below which they count as partly equal


def reduced(vectors: Vectors, rng: np.random.Generator) -> Floats:
    """Project rows [n, d] on their leading 256 singular directions, as dense unit rows.

    They are in float64. Later steps magnify the rounding of float32 until it moves clusters.
    """
    vectors = vectors.astype(np.float64, copy=False)
    if vectors.shape[1] <= _DIMENSIONS:
        return dense(vectors)
    seed = int(rng.integers(2**32))
    return unit_rows(vectors @ principal_directions(vectors, _DIMENSIONS, seed))


def whitening(points: Floats, labels: Ints, shrinkage: float) -> Floats:
    """Return (C + shrinkage·c·I)^-½ [d, d], for within-cluster scatter C of mean eigenvalue c.

    As in Fisher's discriminant, directions in which the members of a cluster differ, such as
    phrasing, come to count for less. `points` are [n, d], and `labels` [n].
    """
    sizes = np.maximum(np.bincount(labels), 1)
    means = one_hot(labels, len(sizes)).T @ points / sizes[:, None]
    residuals = points - means[labels]
    values, axes = np.linalg.eigh(residuals.T @ residuals)
    return axes / np.sqrt(np.maximum(values, 0) + shrinkage * values.mean() + 1e-9)


def neighbour_graph(points: Floats, count: int) -> Sparse:
    """Return symmetric weights [n, n] between each unit row and its `count` < n nearest others.

    The neighbour of rank r weighs exp(−3r/count). Ranks, unlike cosines, mean the same in a tight
    cluster as in a loose one, and for every featurizer. Nearly equal cosines share their ranks,
    so that no weight jumps when rounding makes two change places.
    """
    n = len(points)
    width = min(count + 1, n - 1)
    nearest, ranks = np.empty((n, width), np.int32), np.empty((n, width))
    for block in blocks(n, max(n, width**2)):
        gaps = -points[block] @ points.T
        gaps[np.arange(len(gaps)), np.arange(n)[block]] = np.inf
        nearest[block] = np.argpartition(gaps, width - 1, axis=1)[:, :width]
        near = np.take_along_axis(gaps, nearest[block], axis=1) / _TIE
        ranks[block] = np.clip(near[:, :, None] - near[:, None] + 0.5, 0, 1).sum(axis=2) - 0.5
    weights = (np.exp(-3 * ranks / count) * np.clip(count - ranks, 0, 1)).ravel()
    starts = width * np.arange(n + 1)
    graph = scipy.sparse.csr_array((weights, nearest.ravel(), starts), shape=(n, n))
    return (graph + graph.T) / 2


def ward_cuts(points: Floats, ks: Iterable[int]) -> Iterator[Ints]:
    """Yield, for each k, the labels [n] of Ward's (1963) k clusters of n > 1 unit rows [n, d].

    The distances take about 10n² bytes, so callers pass a sample.
    """
    n = len(points)
    # ‖x − y‖² = 2 − 2x·y. One matrix product is five times as fast as SciPy's `pdist`.
    distances = scipy.spatial.distance.squareform(points @ points.T, checks=False)
    distances = np.sqrt(np.maximum(2 - 2 * distances, 0), dtype=np.float64)
    children = scipy.cluster.hierarchy.ward(distances)[:, :2].astype(int).ravel()
    parents = n + np.arange(len(children)) // 2
    for k in ks:
        # `fcluster` cuts at a height, which gives fewer than k clusters where heights tie.
        edges = children[: 2 * (n - k)], parents[: 2 * (n - k)]
        forest = scipy.sparse.coo_array((np.ones(2 * (n - k)), edges), shape=(2 * n - k,) * 2)
        yield scipy.sparse.csgraph.connected_components(forest, directed=False)[1][:n]
