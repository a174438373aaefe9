"""Spectral clustering of the graph of nearest neighbours, in a metric learnt from its clusters."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import scipy

from dragoman.arrays import (
    Floats,
    Ints,
    Sparse,
    Vectors,
    blocks,
    distinct,
    mean_directions,
    one_hot,
    unit_rows,
)
from dragoman.clustering import neighbour_graph, reduced, ward_cuts, whitening
from dragoman.interfaces import Context
from dragoman_plugins.options import check_at_least

# Limits that keep the graph's memory linear in the number of items, whatever k is.
_MAX_NEIGHBOURS, _MAX_EIGENVECTORS = 100, 320
# The weight of an item's own vector beside its spectral embedding, which alone would blur
# clusters that are smaller than a neighbourhood.
_OWN_WEIGHT = 0.3
# Self-training and Ward's method see this many items, in all or to a cluster, whichever is more.
_SAMPLE, _SAMPLE_PER_CLUSTER = 4500, 10
# Ward's memory is quadratic, 1 GB here, so it sees more only to have two items to a cluster.
_MAX_WARD_SAMPLE = 10_000


@dataclass
class Graph:
    """Spectral clustering of nearest neighbours, by Ward and k-means, with self-training."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "vectors"
    fork_safe = True

    neighbours: int = 0  # of each item; 0 suits their number to the mean size of a cluster
    rounds: int = 2  # of self-training: learn a metric from the clusters, and cluster again

    def __post_init__(self) -> None:
        check_at_least(0, neighbours=self.neighbours, rounds=self.rounds)

    def cluster(self, data: Vectors, k: int, context: Context) -> Ints:
        """Return labels [n] for unit rows [n, d].

        Identical rows count once, or they would be all of each other's neighbours. Zero rows are
        set aside, unless there is no other kind.
        """
        rows, which = distinct(data)
        if len(rows) <= k:
            return which if len(rows) else np.zeros_like(which)
        rng = np.random.default_rng(context.seed)
        order = np.argsort(rows)  # as they stand, since rounding can change that of `distinct`
        points = reduced(data[rows[order]], rng)
        sample, current = _sample(len(points), k, rng), points
        for _ in range(self.rounds):
            metric = whitening(points[sample], self._partition(current[sample], k, rng), 1)
            current = unit_rows((points - points.mean(axis=0)) @ metric)
        labels = self._partition(current, k, rng)[np.argsort(order)]
        return np.where(which < 0, -1, labels[which])

    def _partition(self, points: Floats, k: int, rng: np.random.Generator) -> Ints:
        n = len(points)
        count = self.neighbours or min(int(5 + 0.7 * n / k), _MAX_NEIGHBOURS)
        graph = neighbour_graph(points, min(count, n - 1))
        coordinates = _diffusion_map(graph, min(3 * k // 2, _MAX_EIGENVECTORS, n), rng)
        joined = unit_rows(np.hstack([coordinates, _OWN_WEIGHT * points]))
        labels, sample = np.full(n, -1), _sample(n, k, rng)[: max(_MAX_WARD_SAMPLE, 2 * k)]
        [labels[sample]] = ward_cuts(joined[sample], [k])
        return _kmeans(joined, labels, k)


def _sample(n: int, k: int, rng: np.random.Generator) -> Ints:
    return rng.permutation(n)[: max(_SAMPLE, _SAMPLE_PER_CLUSTER * k)]


def _diffusion_map(graph: Sparse, dimensions: int, rng: np.random.Generator) -> Floats:
    """Embed W [n, n] as unit rows [n, dimensions] of U·Λ², the top eigenpairs of D^-½·W·D^-½.

    After Coifman and Lafon (2006). Subspace iteration is content with eigenvalues that are equal,
    as those of separate clusters are, where Lanczos's method may miss some.
    """
    n, scale = graph.shape[0], scipy.sparse.diags_array(graph.sum(axis=1) ** -0.5)
    walk = scale @ graph @ scale
    basis = rng.standard_normal((n, min(dimensions * 11 // 10 + 10, n)))
    for _ in range(3):
        for _ in range(6):
            basis = walk @ basis + 0.3 * basis  # the shift keeps negative eigenvalues behind
        basis = scipy.linalg.qr(basis, mode="economic")[0]
    values, rotation = np.linalg.eigh(basis.T @ (walk @ basis))
    return unit_rows(basis @ (rotation * np.maximum(values, 0) ** 2)[:, -dimensions:])


def _kmeans(points: Floats, labels: Ints, k: int) -> Ints:
    """Run spherical k-means from `labels`, where −1 is undecided. No cluster is ever emptied."""
    for _ in range(15):
        means = mean_directions(points, one_hot(labels, k)).T
        moved = np.concatenate([(points[b] @ means).argmax(axis=1) for b in blocks(len(points), k)])
        if np.array_equal(moved, labels) or len(np.unique(moved)) < k:
            return np.where(labels < 0, moved, labels)
        labels = moved
    return labels
