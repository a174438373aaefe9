"""A run's test figure with its sampling error, in a form that pairs with other runs'."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from dragoman.arrays import Floats
from dragoman.evaluation.bootstrap import RESAMPLES
from dragoman.evaluation.bounds import CHANGE, OF_FIGURE, SHARE, Bounds

Unit = Literal["number", "share", "change"]


@dataclass
class Estimate:
    name: str
    unit: Unit
    value: float
    basis: str  # figures compare only where this is the same
    items: int = 0  # how many it was measured on; 0 if they are no sample, but all there are
    errors: list[float] = field(default_factory=list)  # one for each resample of the items

    @property
    def bounds(self) -> Bounds:
        """The values that the figure can have."""
        by_unit = {"number": Bounds(0), "share": SHARE, "change": CHANGE}
        return OF_FIGURE.get(self.name, by_unit[self.unit])

    @classmethod
    def over(
        cls,
        name: str,
        unit: Unit,
        items: Sequence[object],
        statistics: Floats,
        score: Callable[[Floats], float],
        basis: object = None,
    ) -> Estimate:
        """From statistics [items, s] that add up, and the `score` of their sums [s].

        This is the Bayesian bootstrap (Rubin, 1981): a resample gives each item an exponential
        weight. The weights are drawn from the item's own hash, so that runs which never meet
        resample alike, as far as they share items. The `basis` defaults to the items.
        """
        sums = np.zeros((RESAMPLES, statistics.shape[1]))
        for item, row in zip(items, statistics, strict=True):
            rng = np.random.default_rng(int(basis_of(item), 16))
            sums += np.outer(rng.standard_exponential(RESAMPLES), row)
        scores, n = np.array([score(total) for total in sums]), len(set(items))
        # The variance of a mean comes out (n − 1)/(n + 1) of the unbiased estimate.
        errors = (scores - scores.mean()) * np.sqrt((n + 1) / max(n - 1, 1))
        value = float(score(statistics.sum(axis=0)))
        return cls(name, unit, value, basis_of(basis or items), n, errors.tolist())


def basis_of(data: object) -> str:
    return hashlib.sha256(ascii(data).encode()).hexdigest()[:32]


def ratio(total: Floats) -> float:
    return float(total[0] / total[1])
