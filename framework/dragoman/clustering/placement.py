"""Assigns new items to clusters by their centroids."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Vectors, mean_directions
from dragoman.stored import Stored


@dataclass
class LinearPlacer(Stored, tag="placer"):
    """Scores items for each cluster: x·directions + bias, with directions [d, k] and bias [k]."""

    directions: Floats
    bias: Floats

    def logits(self, vectors: Vectors) -> Floats:
        return vectors @ self.directions + self.bias


def centroid_placer(vectors: Vectors, memberships: Vectors) -> LinearPlacer:
    """Make the placer whose logits are cosines to the clusters' centroids."""
    means = mean_directions(vectors, memberships)
    return LinearPlacer(np.ascontiguousarray(means.T), np.zeros(len(means), means.dtype))
