"""Latent semantic analysis. Its few dimensions give softer posteriors than TF-IDF."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.arrays import Floats, unit_rows
from dragoman.clustering import principal_directions
from dragoman.interfaces import Context
from dragoman.stored import Stored
from dragoman_plugins.featurizers.tfidf import Tfidf, TfidfEncoder
from dragoman_plugins.options import check_at_least


@dataclass
class Lsa:
    """Latent semantic analysis: TF-IDF, projected onto its leading singular vectors."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"
    fork_safe = True

    dimensions: int = 20  # the singular vectors that are kept

    def __post_init__(self) -> None:
        check_at_least(1, dimensions=self.dimensions)

    def fit(self, texts: Sequence[str], context: Context) -> LsaEncoder:
        tfidf = Tfidf().fit(texts, context)
        rows = unit_rows(tfidf.encode(texts))
        return LsaEncoder(tfidf, principal_directions(rows, self.dimensions, context.seed))


@dataclass
class LsaEncoder(Stored, tag="lsa"):
    tfidf: TfidfEncoder
    directions: Floats

    def encode(self, texts: Sequence[str]) -> Floats:
        return self.tfidf.encode(texts) @ self.directions
