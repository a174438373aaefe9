"""A mixture of von Mises-Fisher distributions (Banerjee et al., 2005)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from dragoman.arrays import (
    Floats,
    Vectors,
    dense,
    mean_directions,
    one_hot,
    row_norms,
    softmax,
    unit_rows,
)
from dragoman.clustering import LinearPlacer
from dragoman.interfaces import Clusters, Context
from dragoman_plugins.clusterers.normalizer import log_normalizer
from dragoman_plugins.clusterers.spkmeans import SphericalKMeans
from dragoman_plugins.options import check_at_least

# The least count of items in a component, which keeps an empty one's log α finite.
_MIN_MASS = 1e-30


@dataclass
class VonMisesFisher:
    """Soft clusters from a mixture of von Mises-Fisher distributions, fitted by EM."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "vectors"
    fork_safe = True

    kappa_start: float = 10.0  # each cluster's concentration at first
    kappa_max: float = 1000.0  # its limit; a lower one gives softer clusters
    restarts: int = 3  # of the spherical k-means that gives the starting means
    iterations: int = 100  # of EM, at most
    tolerance: float = 1e-4  # stop when the log-likelihood changes by fewer nats for each item

    def __post_init__(self) -> None:
        check_at_least(1, restarts=self.restarts, iterations=self.iterations)
        check_at_least(0, tolerance=self.tolerance)
        if not 0 < self.kappa_start <= self.kappa_max < np.inf:
            raise ValueError(
                "kappa_start and kappa_max must be finite, with 0 < kappa_start <= kappa_max, "
                f"not {self.kappa_start} and {self.kappa_max}"
            )

    def cluster(self, data: Vectors, k: int, context: Context) -> Clusters:
        """Fit P(h|x) ∝ α_h·c_d(κ_h)·exp(κ_h·μ_h·x) to unit rows: [n, d] → [n, k].

        A zero row is not on the sphere, so it takes no part in EM, and its memberships are α.
        """
        labels = SphericalKMeans(self.restarts).cluster(data, k, context)
        start, live = one_hot(labels, k), row_norms(data) > 0
        means, kappa = mean_directions(data, start), np.full(k, float(self.kappa_start))
        if not live.any():
            return Clusters(dense(start), _placer(means, kappa, start.sum(axis=0)))
        points, mass = data[live], start[live].sum(axis=0)
        # While κ is too low, posteriors are flat and would pull every mean to the centre of the
        # data. So κ settles first, with the rest held.
        for held in True, False:
            likelihood = -np.inf
            for _ in range(self.iterations):
                previous = likelihood
                posteriors, likelihood = _expect(points, _placer(means, kappa, mass))
                if abs(likelihood - previous) <= self.tolerance:
                    break
                sums, counts = posteriors.T @ points, posteriors.sum(axis=0)
                if not held:
                    means, mass = unit_rows(sums), counts
                kappa = self._concentrations(means, sums, counts)
        placer = _placer(means, kappa, mass)
        memberships = np.tile(mass / mass.sum(dtype=np.float64), (len(labels), 1))
        memberships[live] = _expect(points, placer)[0]
        return Clusters(memberships, placer)

    def _concentrations(self, means: Floats, sums: Floats, counts: Floats) -> Floats:
        """Estimate κ_h = (r·d − r³)/(1 − r²), with r = μ_h·s_h/n_h: [k, d], [k, d], [k] → [k]."""
        r = (means * sums).sum(axis=1) / np.maximum(counts, _MIN_MASS)
        r = np.clip(r, 0, 1 - 1e-12)  # identical members give r = 1, and an infinite κ
        return np.minimum((r * means.shape[1] - r**3) / (1 - r**2), self.kappa_max)


def _placer(means: Floats, kappa: Floats, mass: Floats) -> LinearPlacer:
    """Make the logits κ_h·μ_h·x + log α_h + log c_d(κ_h), where α is `mass`, normalised."""
    mass = np.maximum(mass, _MIN_MASS, dtype=np.float64)
    bias = np.log(mass / mass.sum()) + log_normalizer(means.shape[1], kappa)
    return LinearPlacer(np.ascontiguousarray(means.T * kappa, np.float32), bias)


def _expect(points: Vectors, placer: LinearPlacer) -> tuple[Floats, float]:
    """Take the E step: return P(h|x) [n, k], and the mean log-likelihood."""
    logits = placer.logits(points)
    posteriors = softmax(logits)
    # log p(x) = logit_h − log P(h|x) for any h, and the likeliest h cannot have underflowed.
    return posteriors, float(np.mean(logits.max(axis=1) - np.log(posteriors.max(axis=1))))
