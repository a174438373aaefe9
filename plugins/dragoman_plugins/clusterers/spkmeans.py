"""Spherical k-means (Dhillon and Modha, 2001)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from dragoman.arrays import (
    Floats,
    Ints,
    Vectors,
    blocks,
    dense,
    distinct,
    one_hot,
    row_norms,
    unit_rows,
)
from dragoman.interfaces import Context
from dragoman_plugins.clusterers.seeding import dense_product, kmeans_plus_plus
from dragoman_plugins.options import check_at_least

# Restarts compete on a sample when there are over twice this many points, in all and to a cluster.
_SAMPLE, _SAMPLE_PER_CLUSTER = 10_000, 10
# Cosines computed at a time: few enough to be still in the cache when their largest is sought.
_BLOCK = 1 << 19


@dataclass
class SphericalKMeans:
    """Spherical k-means: each item joins the mean direction with the largest cosine."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "vectors"
    fork_safe = True

    restarts: int = 3  # from new seeds; the best result is kept
    iterations: int = 100  # of each restart, at most
    tolerance: float = 1e-4  # stop when an iteration raises the mean cosine by less than this share

    def __post_init__(self) -> None:
        check_at_least(1, restarts=self.restarts, iterations=self.iterations)
        check_at_least(0, tolerance=self.tolerance)

    def cluster(self, data: Vectors, k: int, context: Context) -> Ints:
        """Find labels [n] that locally maximise Σ_x μ_h(x)·x over the unit rows [n, d].

        Identical rows share a cluster. Zero rows have no direction: they get a cluster to
        themselves if one is spare, and otherwise join the largest.
        """
        data = data.astype(np.float32, copy=False)
        first, which = distinct(data)
        rows = np.flatnonzero(which >= 0)
        found = which[rows]
        if len(first) > k:
            rng = np.random.default_rng(context.seed)
            found = self._search(data[first], np.bincount(found).astype(np.float32), k, rng)[found]
        blank = len(first) if len(first) < k else np.bincount(found).argmax()
        labels = np.full(data.shape[0], blank, np.intp)
        labels[rows] = found
        return labels

    def _search(self, points: Vectors, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
        """Return the labels of the best restart, for more than k distinct points."""
        size = max(_SAMPLE, _SAMPLE_PER_CLUSTER * k)
        if len(weights) > 2 * size:
            chosen = rng.choice(len(weights), size, replace=False, p=_shares(weights))
            sample = points[chosen], weights[chosen]
            sums = _sums(*sample, self._search(*sample, k, rng), k)
            return self._refine(points, weights, unit_rows(sums))[0]
        starts = (kmeans_plus_plus(points, weights, k, rng) for _ in range(self.restarts))
        runs = (self._refine(points, weights, dense(points[seeds])) for seeds in starts)
        return max(runs, key=lambda run: run[1])[0]

    def _refine(self, points: Vectors, weights: Floats, means: Floats) -> tuple[Ints, float]:
        """Run Lloyd's iterations from `means` [k, d]. Return labels, and their Σ_h ‖s_h‖."""
        k, objective = len(means), 0.0
        for _ in range(self.iterations):
            labels, cosines = _assign(points, means)
            _fill_empty(labels, weights * (1 - cosines), k)
            sums = _sums(points, weights, labels, k)
            previous, objective = objective, float(row_norms(sums).sum(dtype=np.float64))
            if objective - previous <= self.tolerance * objective:
                break
            means = unit_rows(sums)
        return labels, objective


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(dtype=np.float64)


def _sums(points: Vectors, weights: Floats, labels: Ints, k: int) -> Floats:
    """Return s_h, the weighted sum of each cluster's points: [k, d]."""
    members = one_hot(labels, k)
    members.data = weights
    return dense_product(members.T.tocsr(), points)


def _assign(points: Vectors, means: Floats) -> tuple[Ints, Floats]:
    """Return each point's nearest mean, and its cosine to it."""
    n, directions = points.shape[0], np.ascontiguousarray(means.T)
    labels, cosines = np.empty(n, np.intp), np.empty(n, np.float32)
    for block in blocks(n, len(means), _BLOCK):
        table = (points[block] if n * len(means) > _BLOCK else points) @ directions
        labels[block] = table.argmax(axis=1)
        cosines[block] = table[np.arange(len(table)), labels[block]]
    return labels, cosines


def _fill_empty(labels: Ints, losses: Floats, k: int) -> None:
    """In place, give each empty cluster the worst-fitting point that another can spare."""
    sizes = np.bincount(labels, minlength=k)
    if sizes.all():
        return
    spare = (point for point in np.argsort(-losses, kind="stable") if sizes[labels[point]] > 1)
    for empty in np.flatnonzero(sizes == 0):
        point = next(spare)
        sizes[labels[point]] -= 1
        labels[point] = empty
