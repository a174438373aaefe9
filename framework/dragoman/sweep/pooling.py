"""Intervals and tests that count both sources of chance: the test items, and the seed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import t

from dragoman.evaluation.bootstrap import least_p
from dragoman.evaluation.bounds import MIN_SPREAD, Bounds
from dragoman.evaluation.estimate import Estimate


@dataclass
class Pooled:
    value: float
    interval: tuple[float, float] | None = None  # 95%
    p: float | None = None  # two-sided, against a true value of 0


def pool(seeds: Sequence[Estimate], bounds: Bounds | None = None) -> Pooled:
    """Average n seeds' figures, with an interval and p by Obuchowski and Rockette's method.

        variance = s²/n + max(c, 0)
        degrees of freedom = variance² / ((s²/n)²/(n − 1) + c²/(items − 1))

    s² is the variance between the seeds' figures. It misses the part of the sampling error that
    they share, which is c, the mean covariance of two seeds' errors. A few seeds may agree by
    luck, and one has no s², so the result is never surer than the items' bootstrap alone.
    With few seeds, mean ± t·√variance would reach values that are out of `bounds`. The method is
    from multi-reader studies, and seeds take the place of the readers.
    """
    values, items = np.array([seed.value for seed in seeds]), min(seed.items for seed in seeds)
    n, mean = len(seeds), float(values.mean())
    candidates = [[(values.var(ddof=1) / n, n - 1)] if n > 1 else []]
    if items > 1:
        covariances = np.atleast_2d(np.cov([seed.errors for seed in seeds]))
        if n > 1:
            candidates[0].append((max(covariances[np.triu_indices(n, 1)].mean(), 0), items - 1))
        candidates.append([(covariances.mean(), items - 1)])
    varying = [terms for terms in candidates if sum(part for part, _ in terms) > MIN_SPREAD**2]
    tests = [_t_test(mean, terms) for terms in varying]
    if items == 1 or not tests:
        return Pooled(mean, p=None if mean else 1.0)
    half, p = map(max, zip(*tests, strict=True))
    p = max(p, least_p(items)) if items else p
    return Pooled(mean, bounds.around(mean, half) if bounds else (mean - half, mean + half), p)


def _t_test(mean: float, terms: list[tuple[float, int]]) -> tuple[float, float]:
    """Return half the interval, and p, from a variance's parts and their degrees of freedom."""
    variance = sum(part for part, _ in terms)
    freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in terms)
    error = variance**0.5
    return float(t.ppf(0.975, freedom) * error), float(2 * t.sf(abs(mean) / error, freedom))


def difference(ours: Estimate, theirs: Estimate) -> Estimate:
    errors = np.subtract(ours.errors, theirs.errors).tolist()
    return replace(ours, value=ours.value - theirs.value, errors=errors)


def holm(ps: Sequence[float]) -> list[float]:
    """Adjust by Holm's method: the i-th smallest of m times m − i + 1, never below an earlier."""
    order = np.argsort(ps)
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1))
    return np.minimum(adjusted, 1).tolist()
