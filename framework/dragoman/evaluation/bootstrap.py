"""The paired bootstrap. Dialogs are resampled whole, since their turns are not independent."""

import numpy as np

from dragoman.arrays import Floats

RESAMPLES = 1000


def resampled_sums(statistics: Floats, seed: int) -> Floats:
    """Column sums over dialogs drawn with replacement: [dialogs, s] → [RESAMPLES, s]."""
    n, rng = len(statistics), np.random.default_rng(seed)
    return np.array([statistics[rng.integers(n, size=n)].sum(axis=0) for _ in range(RESAMPLES)])


def interval(samples: Floats) -> list[float]:
    """The central 95%."""
    return np.percentile(samples, [2.5, 97.5]).tolist()
