"""The geometry that clustering and the estimate of K share. Nothing here needs an n × n table."""

from __future__ import annotations

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, Sparse, Vectors, blocks, dense, unit_rows
from dragoman.latent import principal_directions

_DIMENSIONS = 256


def reduced(vectors: Vectors, rng: np.random.Generator) -> Floats:
    """Rows [n, d] on their leading 256 singular directions, as dense unit rows."""
    vectors = vectors.astype(np.float32, copy=False)
    if vectors.shape[1] <= _DIMENSIONS:
        return dense(vectors)
    seed = int(rng.integers(2**32))
    return unit_rows(vectors @ principal_directions(vectors, _DIMENSIONS, seed))


def neighbour_graph(points: Floats, count: int) -> Sparse:
    """Symmetric weights [n, n] between each unit row and its `count` < n nearest others.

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


def ward(points: Floats) -> Ints:
    """Ward's (1963) n − 1 merges of the rows [n, d], cheapest first: a row from each side.

    Merging clusters of sizes a and b costs ab/(a + b)·‖μ_a − μ_b‖². No merge brings a cluster
    nearer to a third, so all mutually nearest pairs can merge at once, and only the clusters that
    had one of them as their nearest need to search again.
    """
    means, sizes, names = points.copy(), np.ones(len(points), points.dtype), np.arange(len(points))
    nearest, costs, stale = names.copy(), np.zeros_like(sizes), names
    merges, heights = [np.empty((0, 2), np.intp)], [costs[:0]]
    while len(names) > 1:
        nearest[stale], costs[stale] = _cheapest(means, sizes, stale)
        every = np.arange(len(names))
        left = np.flatnonzero((nearest[nearest] == every) & (every < nearest))
        if not len(left):  # ties and rounding can leave no pair mutual
            left = costs.argmin(axis=0, keepdims=True)
        right = nearest[left]
        merges.append(np.column_stack([names[left], names[right]]))
        heights.append(costs[left])
        sizes[left] += sizes[right]
        means[left] += (means[right] - means[left]) * (sizes[right] / sizes[left])[:, None]
        changed, kept = np.isin(every, [left, right]), ~np.isin(every, right)
        stale = np.flatnonzero((changed | changed[nearest])[kept])
        nearest = (np.cumsum(kept) - 1)[nearest[kept]]
        means, sizes, names, costs = means[kept], sizes[kept], names[kept], costs[kept]
    return np.concatenate(merges)[np.argsort(np.concatenate(heights), kind="stable")]


def _cheapest(means: Floats, sizes: Floats, rows: Ints) -> tuple[Ints, Floats]:
    """The cheapest partner for each of these clusters, and the cost."""
    halves, inverses = np.einsum("ij,ij->i", means, means) / 2, 1 / sizes
    partners, costs = np.empty_like(rows), np.empty(len(rows), means.dtype)
    for block in blocks(len(rows), len(means)):
        own = rows[block]
        table = -means[own] @ means.T
        table += halves
        table += halves[own, None]
        table /= inverses[own, None] + inverses
        table[np.arange(len(own)), own] = np.inf
        partners[block] = table.argmin(axis=1)
        costs[block] = 2 * table[np.arange(len(own)), partners[block]]
    return partners, costs


def cut(merges: Ints, k: int) -> Ints:
    """Labels [n] from 0 to k − 1, after all but the last k − 1 merges."""
    n = len(merges) + 1
    links = scipy.sparse.coo_array((np.ones(n - k), tuple(merges[: n - k].T)), shape=(n, n))
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1]
