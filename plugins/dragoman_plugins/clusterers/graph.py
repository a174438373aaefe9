"""Clustering on the graph of nearest neighbours."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from dragoman.arrays import Ints, Vectors
from dragoman.concepts.neighbours import cut, reduced, ward
from dragoman.interfaces import Context


@dataclass
class Graph:
    """Ward's method on the leading singular directions."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "vectors"

    def cluster(self, data: Vectors, k: int, context: Context) -> Ints:
        return cut(ward(reduced(data, np.random.default_rng(context.seed))), k)
