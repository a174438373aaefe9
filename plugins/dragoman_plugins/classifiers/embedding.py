"""Concepts ranked by the cosines of the featurizer's vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from dragoman.arrays import Floats, Ints, Vectors, blocks, dense, one_hot, unit_rows
from dragoman.clustering import encode, whitening
from dragoman.interfaces import Encoder, Examples
from dragoman.stored import Stored
from dragoman_plugins.options import check_between


@dataclass
class NearestMembers:
    """A blend of the cosines to a concept's mean and nearest example, in a learned metric."""

    needs_vectors: ClassVar[bool] = True

    mean_weight: float = 0.75  # the mean's share of the score; the nearest example has the rest
    # Lower values discount more the ways in which a concept's examples differ; null does not.
    shrinkage: float | None = 5.0

    def __post_init__(self) -> None:
        check_between(0, 1, mean_weight=self.mean_weight)
        if self.shrinkage is not None and not self.shrinkage > 0:
            raise ValueError("shrinkage must be above 0, or null")

    def fit(self, examples: Examples) -> MemberRanker:
        order = np.argsort(examples.concepts, kind="stable")
        present, starts = np.unique(examples.concepts[order], return_index=True)
        vectors = examples.vectors.astype(np.float32, copy=False)
        metric = None
        if self.shrinkage and isinstance(vectors, np.ndarray) and len(vectors):
            metric = whitening(vectors, examples.concepts, self.shrinkage).astype(np.float32)
            vectors = unit_rows(vectors @ metric)
        # From sparse examples the means stay sparse, however many concepts and terms there are.
        means = unit_rows(one_hot(examples.concepts, examples.k).T.tocsr()[present] @ vectors)
        members = means, vectors[order], starts
        return MemberRanker(
            examples.encoder, examples.k, present, *members, self.mean_weight, metric
        )


@dataclass
class MemberRanker(Stored, tag="nearest_members"):
    """The examples' vectors, grouped by concept.

    Concept `present[i]` has the centroid `means[i]`, and the `members` from `starts[i]` on.
    """

    encoder: Encoder
    k: int
    present: Ints
    means: Vectors
    members: Vectors
    starts: Ints
    mean_weight: float
    metric: Floats | None = None  # [d, d], which the members have been multiplied by

    def scores(self, texts: Sequence[str]) -> Floats:
        """Return w·cos(x, μ_c) + (1 − w)·max_{y ∈ c} cos(x, y), or −1 for empty c: [texts, k]."""
        scores = np.full((len(texts), self.k), -1, np.float32)
        if not len(self.present):
            return scores
        vectors = unit_rows(encode(self.encoder, texts).astype(np.float32))
        if self.metric is not None:
            vectors = unit_rows(vectors @ self.metric)
        for block in blocks(len(texts), self.members.shape[0]):
            columns = vectors[block].T
            nearest = np.maximum.reduceat(dense(self.members @ columns), self.starts)
            central = dense(self.means @ columns)
            scores[block, self.present] = (nearest + self.mean_weight * (central - nearest)).T
        return scores

    def known_share(self, texts: Sequence[str]) -> Floats:
        """Return the share of each text that is scored: TF-IDF skips OOV words."""
        known_share = getattr(self.encoder, "known_share", None)
        return known_share(texts) if known_share else np.ones(len(texts))
