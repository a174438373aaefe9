"""Random clusters: the baseline that any real clusterer should beat."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from dragoman.arrays import Ints
from dragoman.interfaces import Context


@dataclass
class Random:
    """Random clusters of equal size, as a baseline."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "either"
    fork_safe = True

    def cluster(self, data: Any, k: int, context: Context) -> Ints:
        return np.random.default_rng(context.seed).permutation(data.shape[0]) % k
