"""The Jensen-Shannon divergence between LMs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.arrays import Floats
from dragoman.clustering import ItemLMs


@dataclass
class Jsd:
    """The Jensen-Shannon divergence between the items' language models."""

    takes: ClassVar[Literal["vectors", "lms"]] = "lms"

    def table(self, features: ItemLMs) -> Floats:
        """Return ½ D(P‖M) + ½ D(Q‖M), with M = ½(P + Q) after each history, in nats: [n, n]."""
        from dragoman_plugins.distances.divergence import divergences

        return divergences(features, skew=0.5)
