"""The Kullback-Leibler and the Jensen-Shannon divergence between LMs."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.arrays import Floats
from dragoman.clustering import ItemLMs


@dataclass
class Kld:
    """The symmetric Kullback-Leibler divergence between the items' language models."""

    takes: ClassVar[Literal["vectors", "lms"]] = "lms"
    skew: ClassVar[float] = 0.0
    fork_safe = True

    def table(self, features: ItemLMs) -> Floats:
        """Average D(P‖skew·P + (1 − skew)·Q) and its mirror image, in nats: [n, n]."""
        from dragoman_plugins.distances.divergence import divergences

        return divergences(features, self.skew)


@dataclass
class Jsd(Kld):
    """The Jensen-Shannon divergence between the items' language models."""

    skew: ClassVar[float] = 0.5  # each model is compared with the mean of the two
