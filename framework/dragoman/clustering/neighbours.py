"""Dimension reduction, the nearest-neighbour graph and Ward's clustering of unit rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, Sparse, Vectors, blocks, dense, unit_rows
from dragoman.clustering.svd import principal_directions

_DIMENSIONS = 256


def reduced(vectors: Vectors, rng: np.random.Generator) -> Floats:
    """Project rows [n, d] on their leading 256 singular directions, as dense unit rows."""
    vectors = vectors.astype(np.float32, copy=False)
    if vectors.shape[1] <= _DIMENSIONS:
        return dense(vectors)
    seed = int(rng.integers(2**32))
    return unit_rows(vectors @ principal_directions(vectors, _DIMENSIONS, seed))


def neighbour_graph(points: Floats, count: int) -> Sparse:
    """Return symmetric weights [n, n] between each unit row and its `count` < n nearest others.

    The neighbour of rank r weighs exp(−3r/count). Ranks, unlike cosines, mean the same in a tight
    cluster as in a loose one, and for every featurizer.
    """
    n = len(points)
    nearest = np.empty((n, count), np.int32)
    for block in blocks(n, n):
        gaps = -points[block] @ points.T
        gaps[np.arange(len(gaps)), np.arange(n)[block]] = np.inf
        found = np.argpartition(gaps, count - 1, axis=1)[:, :count]
        order = np.argsort(np.take_along_axis(gaps, found, axis=1), axis=1)
        nearest[block] = np.take_along_axis(found, order, axis=1)
    weights = np.tile(np.exp(-3 * np.arange(count, dtype=np.float32) / count), n)
    starts = count * np.arange(n + 1)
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
