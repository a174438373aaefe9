"""Spectral co-clustering of documents and words (Dhillon, 2001)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import scipy

from dragoman.arrays import Ints, Vectors, unit_rows
from dragoman.clustering import principal_directions
from dragoman.interfaces import Context
from dragoman_plugins.clusterers.spkmeans import SphericalKMeans


@dataclass
class Cocluster:
    """Clusters items and their terms together, as the two sides of one graph."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "vectors"
    fork_safe = True

    def cluster(self, data: Vectors, k: int, context: Context) -> Ints:
        """Label the items [n], given their term weights A [n, d].

        With row and column sums D₁ and D₂, the k leading singular vectors of D₁^−½·A·D₂^−½ place
        items and terms in one space, where k-means groups them.

        A signed feature counts as two terms, one for each sign.
        """
        signed = scipy.sparse.csr_array(data)
        graph = scipy.sparse.hstack([signed.maximum(0), (-signed).maximum(0)], format="csr")
        graph = graph[:, np.flatnonzero(graph.sum(axis=0))]
        degrees = (np.maximum(graph.sum(axis=a), 1e-30) for a in (1, 0))  # a zero row has none
        rows, columns = (scipy.sparse.diags_array(d**-0.5) for d in degrees)
        scaled = rows @ graph @ columns
        terms = principal_directions(scaled, k, context.seed)
        items = scaled @ terms
        lengths = np.linalg.norm(items, axis=0)
        real = lengths > 1e-4  # beyond the rank there is only rounding error
        points = unit_rows(np.vstack([items[:, real] / lengths[real], terms[:, real]]))
        return SphericalKMeans().cluster(points, k, context)[: len(items)]
