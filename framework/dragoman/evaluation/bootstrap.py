"""The paired bootstrap. Dialogs are resampled whole, since their turns are not independent."""

import numpy as np
from scipy.special import ndtri, stdtrit

from dragoman.arrays import Floats
from dragoman.evaluation.bounds import MIN_SPREAD, Bounds

RESAMPLES = 1000
# The fewest dialogs or utterances for a verdict: five that all favour one side have p = 0.0625.
MIN_CASES = 6


def resampled_sums(statistics: Floats, seed: int) -> Floats:
    """Sum the rows of each resample, drawn with replacement: [dialogs, s] → [RESAMPLES, s]."""
    n, rng = len(statistics), np.random.default_rng(seed)
    return np.array([statistics[rng.integers(n, size=n)].sum(axis=0) for _ in range(RESAMPLES)])


def interval(value: float, samples: Floats, dialogs: int, bounds: Bounds) -> list[float] | None:
    """Compute the 95% percentile interval, widened for few dialogs.

    There is none from one dialog, or from dialogs that all score alike: they show no error.
    """
    ends = np.percentile(samples, [2.5, 97.5]).tolist()
    if dialogs < 2 or ends[1] - ends[0] < MIN_SPREAD:
        return None
    return [bounds.stretch(value, end, _widening(dialogs)) for end in ends]


def p_value(difference: float, samples: Floats, dialogs: int) -> float | None:
    """Compute the two-sided p of a paired difference from its resamples; None for one dialog."""
    if dialogs < 2:
        return None
    as_large = _widening(dialogs) * np.abs(samples - difference) >= abs(difference)
    return max(float((as_large.sum() + 1) / (len(samples) + 1)), least_p(dialogs))


def least_p(n: int) -> float:
    """Compute 2^(1 − n), the chance that n items all favour one side. No p can be smaller."""
    return 2.0 ** (1 - n)


def _widening(n: int) -> float:
    """Compute √(n/(n − 1)) · t_{n−1}/z, by which resamples of n understate a mean's error."""
    return float(np.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.975) / ndtri(0.975))
