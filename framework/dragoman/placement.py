"""Placing new items among clusters that have mean directions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Vectors, mean_directions
from dragoman.stored import Stored


@dataclass
class LinearPlacer(Stored, tag="placer"):
    """logits = x·directions + bias. Shapes: directions [d, k], bias [k]."""

    directions: Floats
    bias: Floats

    def logits(self, vectors: Vectors) -> Floats:
        return vectors @ self.directions + self.bias


def centroid_placer(vectors: Vectors, memberships: Vectors) -> LinearPlacer:
    """The placer whose logits are cosines to the clusters' means."""
    means = mean_directions(vectors, memberships)
    return LinearPlacer(np.ascontiguousarray(means.T), np.zeros(len(means), means.dtype))
