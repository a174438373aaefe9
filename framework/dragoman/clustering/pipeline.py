"""The configured stages, and the path from features to memberships through any of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import psutil
import scipy

from dragoman.arrays import Floats, Mask, Sparse, Vectors, dense, one_hot, row_norms
from dragoman.errors import DragomanError
from dragoman.interfaces import (
    LM,
    Clusterer,
    Clusters,
    Context,
    Distance,
    Encoder,
    Featurizer,
    LMBuilder,
    Placer,
    Tokenizer,
)
from dragoman.interfaces.corpus import tokenizer_for
from dragoman.ngram.text import Text
from dragoman.registry import build, registry
from dragoman.stage_cache import stage

MEMBERSHIP_FLOOR = 0.02  # smaller ones are dropped, so that a bank's rows stay sparse
TABLE_BYTES = 16  # for each pair of items: the table, and a working copy


@dataclass
class Pipeline:
    """The configured tokenizer, featurizer, distance, clusterer and LM builder."""

    tokenizer: Tokenizer
    featurizer: Featurizer
    distance: Distance
    clusterer: Clusterer
    lm: LMBuilder
    seed: int

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Pipeline:
        kinds = "tokenizer", "featurizer", "distance", "clusterer", "lm"
        stages = cls(**{kind: build(kind, config[kind]) for kind in kinds}, seed=config["seed"])
        gives = stages.featurizer.gives
        why = f"featurizer={config['featurizer']['name']} gives {gives}"
        if gives != "vectors" and stages.clusterer.takes == "vectors":
            raise incompatible(why, "clusterer", lambda cls: cls.takes != "vectors")
        if stages.needs_table and stages.distance.takes != gives:
            raise incompatible(why, "distance", lambda cls: cls.takes == gives)
        return stages

    @property
    def needs_table(self) -> bool:
        return self.clusterer.takes == "table" or self.featurizer.gives != "vectors"

    def check_size(self, n: int, k: int | str, items: str) -> None:
        """Refuse, before any work, what cannot be done with n items."""
        if isinstance(k, int) and k > n:
            raise DragomanError(
                f"k={k} is more than the {n} training {items}. Lower it, or use k=auto."
            )
        if self.needs_table and TABLE_BYTES * n * n > psutil.virtual_memory().available:
            why = (
                f"A table of distances between {n:,} {items} needs more memory than is free "
                f"({TABLE_BYTES * n * n / 2**30:,.0f} GB). Some clusterers take vectors instead"
            )
            raise incompatible(why, "clusterer", lambda cls: cls.takes == "vectors")

    def tokenizer_for(self, lang: str) -> Tokenizer:
        return tokenizer_for(self.tokenizer, lang)

    def context(self, lang: str, labels: Sequence[str | None] | None = None) -> Context:
        return Context(self.seed, lang, self.tokenizer_for(lang), labels)

    def cluster(
        self,
        features: Vectors,
        k: int,
        context: Context,
        usable: Mask | None = None,
        table: bool = False,
    ) -> tuple[Sparse, Placer | None]:
        """Return memberships [n, ≤ k], and the clusterer's own placer if it has one.

        `features` are unit vectors, or a `table` of distances. Zero vectors, and rows that are
        not `usable`, are set aside: their memberships are empty.
        """
        n = features.shape[0]
        usable = np.ones(n, bool) if usable is None else usable
        rows = np.flatnonzero(usable if table else usable & (row_norms(features) > 0))
        if not len(rows):
            return one_hot(np.zeros(n, int), 1), None
        data = features[np.ix_(rows, rows)] if table else features[rows]
        if self.clusterer.takes == "table" and not table:
            data = distance_table(self.distance, data)
        labels = context.labels and [context.labels[row] for row in rows.tolist()]
        context = self.context(context.lang, labels)
        found, placer = _cluster(self.clusterer, data, min(k, len(rows)), context)
        return scipy.sparse.csr_array(one_hot(rows, n).T @ found), placer


@stage
def fit_encoder(featurizer: Featurizer, texts: Sequence[str], context: Context) -> Encoder:
    return featurizer.fit(texts, context)


@stage
def encode(encoder: Encoder, texts: Sequence[str]) -> Any:
    return encoder.encode(texts)


@stage
def distance_table(distance: Distance, features: Any) -> Floats:
    return distance.table(features)


@stage
def _cluster(
    clusterer: Clusterer, data: Any, k: int, context: Context
) -> tuple[Sparse, Placer | None]:
    result = clusterer.cluster(data, k, context)
    placer = result.placer if isinstance(result, Clusters) else None
    return as_memberships(result, data.shape[0]), placer


@stage
def build_lm(builder: LMBuilder, text: Text, memberships: Sparse, base: Floats) -> LM:
    return builder.build(text, memberships, base)


def incompatible(why: str, kind: str, works: Callable[[Any], bool]) -> DragomanError:
    """Make the error for a combination that cannot work, naming the plugins that can."""
    names = [f"{kind}={p.name}" for p in registry().plugins[kind].values() if works(p.cls)]
    return DragomanError(f"{why}. Use one of: {', '.join(names)}.")


def as_memberships(result: Any, n: int) -> Sparse:
    """Convert whatever a clusterer may return to sparse rows that sum to one or are empty."""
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
    return scipy.sparse.csr_array(
        kept / np.maximum(kept.sum(axis=1, keepdims=True), 1e-30), dtype=np.float32
    )


def cluster_shares(memberships: Sparse) -> Floats:
    """Return the clusters' priors α_h, their mean memberships: [n, k] → [k]."""
    sizes = memberships.sum(axis=0, dtype=np.float64)
    return sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
