"""The configured stages, and the path from features to memberships through any of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dragoman.arrays import Floats, Mask, Sparse, Vectors, dense, one_hot, row_norms
from dragoman.errors import DragomanError
from dragoman.interfaces import (
    Clusterer,
    Clusters,
    Context,
    Distance,
    Featurizer,
    LMBuilder,
    Placer,
    Tokenizer,
)
from dragoman.registry import build

MEMBERSHIP_FLOOR = 0.02  # smaller ones are dropped, so that a bank's rows stay sparse


@dataclass
class Pipeline:
    tokenizer: Tokenizer
    featurizer: Featurizer
    distance: Distance
    clusterer: Clusterer
    lm: LMBuilder
    seed: int

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Pipeline:
        kinds = "tokenizer", "featurizer", "distance", "clusterer", "lm"
        return cls(**{kind: build(kind, config[kind]) for kind in kinds}, seed=config["seed"])

    def context(self, lang: str, labels: Sequence[str | None] | None = None) -> Context:
        return Context(self.seed, lang, self.tokenizer, labels)

    def cluster(
        self, vectors: Vectors, k: int, context: Context, usable: Mask | None = None
    ) -> tuple[Sparse, Placer | None]:
        """Memberships [n, ≤ k] for unit vectors, and the clusterer's own placer if it has one.

        Zero vectors, and rows that are not `usable`, are set aside: their memberships are empty.
        """
        n = vectors.shape[0]
        rows = np.flatnonzero((row_norms(vectors) > 0) & (True if usable is None else usable))
        if not len(rows):
            return one_hot(np.zeros(n, int), 1), None
        data = vectors[rows]
        if self.clusterer.takes == "table":
            data = self.distance.table(data)
        labels = context.labels and [context.labels[row] for row in rows.tolist()]
        result = self.clusterer.cluster(data, min(k, len(rows)), self.context(context.lang, labels))
        placer = result.placer if isinstance(result, Clusters) else None
        found = as_memberships(result, len(rows))
        return csr_array(one_hot(rows, n).T @ found), placer


def as_memberships(result: Any, n: int) -> Sparse:
    """Whatever a clusterer may return, as sparse rows that sum to one or are empty."""
    given = np.asarray(dense(result.memberships) if isinstance(result, Clusters) else result)
    if given.ndim not in (1, 2) or len(given) != n or not np.isfinite(given).all():
        raise DragomanError(
            f"The clusterer must return {n} labels or rows of finite memberships, and gave an "
            f"array of shape {given.shape}."
        )
    if given.ndim == 1:
        used = np.unique(given[given >= 0])
        return one_hot(np.where(given >= 0, np.searchsorted(used, given), -1), max(len(used), 1))
    kept = given * (given >= np.minimum(MEMBERSHIP_FLOOR, given.max(axis=1, keepdims=True)))
    return csr_array(kept / np.maximum(kept.sum(axis=1, keepdims=True), 1e-30), dtype=np.float32)


def cluster_shares(memberships: Sparse) -> Floats:
    """α_h, the mean membership."""
    sizes = memberships.sum(axis=0, dtype=np.float64)
    return sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
