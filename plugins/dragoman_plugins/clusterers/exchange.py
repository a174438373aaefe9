"""The Exchange method (Späth, "Cluster Dissection and Analysis", 1985)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.errors import DragomanError
from dragoman.interfaces import Context
from dragoman.progress import track
from dragoman_plugins.options import check_at_least


@dataclass
class Exchange:
    """Späth's Exchange method: move one item at a time while the spread within clusters falls."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "table"
    fork_safe = True

    restarts: int = 10  # from random clusters; the best result is kept
    iterations: int = 1000  # passes over the items, at most
    tolerance: float = 1e-10  # a move must gain this share of the largest distance

    def __post_init__(self) -> None:
        check_at_least(1, restarts=self.restarts, iterations=self.iterations)
        check_at_least(0, tolerance=self.tolerance)

    def cluster(self, data: Floats, k: int, context: Context) -> Ints:
        """Find labels [n] that locally minimise Φ = Σ_c (1/|c|) Σ_{x,y in c} d(x, y).

        `data` is d [n, n]. No cluster is left empty.
        """
        from dragoman_plugins.clusterers.exchange_moves import descend

        if not np.isfinite([data.min(), data.max()]).all():
            raise DragomanError("Some distances are not finite numbers. Choose another distance.")
        rng = np.random.default_rng(context.seed)
        min_gain = self.tolerance * float(data.max())
        starts = (rng.permutation(len(data)) % k for _ in track(range(self.restarts), "Clustering"))
        runs = (descend(data, labels, k, self.iterations, min_gain) for labels in starts)
        return min(runs, key=lambda run: run[1])[0]
