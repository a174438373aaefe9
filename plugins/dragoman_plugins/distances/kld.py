"""The symmetric Kullback-Leibler divergence between LMs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.arrays import Floats
from dragoman.clustering import ItemLMs


@dataclass
class Kld:
    """The symmetric Kullback-Leibler divergence between the items' language models."""

    takes: ClassVar[Literal["vectors", "lms"]] = "lms"

    def table(self, features: ItemLMs) -> Floats:
        """Return ½ D(P‖Q) + ½ D(Q‖P), in nats: [n, n]."""
        from dragoman_plugins.distances.divergence import divergences

        return divergences(features, skew=0.0)
