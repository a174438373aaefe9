"""A run's test figure with its sampling error, in a form that pairs with other runs'."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from dragoman.arrays import Floats
from dragoman.evaluation.bootstrap import resampled_sums
from dragoman.evaluation.bounds import CHANGE, OF_FIGURE, SHARE, Bounds

Unit = Literal["number", "share", "change"]


@dataclass
class Estimate:
    """A test figure and its bootstrap errors, which a sweep pairs with other runs'."""

    name: str
    unit: Unit
    value: float
    basis: str  # figures compare only where this is the same
    items: int = 0  # the distinct ones that it was measured on; 0 if they are no sample
    errors: list[float] = field(default_factory=list)  # one for each resample of the items
    cases: int = 0  # the items with their repeats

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
        population: Iterable[object] = (),
    ) -> Estimate:
        """Estimate a figure from statistics [items, s] that add up, and the `score` of a sum [s].

        The items are put in the order of their hashes, which also seed the bootstrap, so runs
        that never meet resample the same items alike. Runs that test different samples of one
        `population` resample all of it, and so are paired where they overlap. The `basis`
        defaults to the items. One whose statistics are all 0, for want of a reference, is no case.
        """
        hashes = [basis_of(item) for item in items]
        keys, rows = np.unique([*hashes, *map(basis_of, population)], return_inverse=True)
        table = np.zeros((len(keys), statistics.shape[1]))
        np.add.at(table, rows[: len(items)], statistics)
        value, n = float(score(statistics.sum(axis=0))), int(table.any(axis=1).sum())
        sums = resampled_sums(table, int(basis_of(keys.tolist()), 16))
        scores = np.array([score(total) if total.any() else value for total in sums])
        # The variance of a mean comes out (n − 1)/n of the unbiased estimate.
        errors = (scores - scores.mean()) * np.sqrt(n / max(n - 1, 1))
        cases = int(statistics.any(axis=1).sum())
        return cls(name, unit, value, basis_of(basis or items), n, errors.tolist(), cases)


def basis_of(data: object) -> str:
    return hashlib.sha256(ascii(data).encode()).hexdigest()[:32]


def ratio(total: Floats) -> float:
    return float(total[0] / total[1])
