"""Protocols for the stages from text to clusters: featurizers, distances and clusterers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, runtime_checkable

if TYPE_CHECKING:
    from dragoman.arrays import Floats, Ints, Mask, Vectors
    from dragoman.data import Hypothesis
    from dragoman.interfaces.corpus import Tokenizer


@dataclass(frozen=True)
class Context:
    """What a featurizer or a clusterer may need besides its input."""

    seed: int
    lang: str
    tokenizer: Tokenizer
    labels: Sequence[str | None] | None = None  # reference labels, one for each item
    # The configured translator's n-best lists, cached; None where there is no translator.
    nbest: Callable[[Sequence[str]], list[list[Hypothesis]]] | None = None


class Encoder(Protocol):
    """A fitted featurizer."""

    def encode(self, texts: Sequence[str]) -> Any:
        """Give a row for each text, dense or CSR; or, from a featurizer of LMs, `ItemLMs`.

        A row depends on its text alone, need not have unit length, and may be zero. A dialog's
        vector is the sum of its turns' rows, normalised.
        """


@runtime_checkable
class TermEncoder(Protocol):
    """An encoder whose dimensions are terms. Optional `spellings` give a readable word for each."""

    terms: list[str]

    def clusterable(self, texts: Sequence[str]) -> Mask:
        """Mark the items that have enough terms to take part in clustering."""


class Featurizer(Protocol):
    gives: ClassVar[Literal["vectors", "lms"]]

    def fit(self, texts: Sequence[str], context: Context) -> Encoder:
        """Learn from one text for each item."""


class Distance(Protocol):
    takes: ClassVar[Literal["vectors", "lms"]]

    def table(self, features: Any) -> Floats:
        """Compute distances [n, n]: symmetric, finite, not negative, and 0 on the diagonal."""


class Placer(Protocol):
    """Assigns new items to clusters."""

    def logits(self, vectors: Vectors) -> Floats:
        """log P(cluster | x), up to a constant in each row, for unit vectors: [n, d] → [n, k]."""


@dataclass(frozen=True)
class Clusters:
    """Memberships, from a clusterer that can also assign new items."""

    memberships: Floats
    placer: Placer


class Clusterer(Protocol):
    takes: ClassVar[Literal["vectors", "table", "either"]]

    def cluster(self, data: Any, k: int, context: Context) -> Ints | Floats | Clusters:
        """Give labels [n], where −1 sets an item aside, or memberships [n, k] that sum to one.

        `data` is unit or zero vectors [n, d], dense or CSR, or distances [n, n]; 1 ≤ k ≤ n.
        It may find another number of clusters. Without a `Placer`, new items go by centroid.
        """
