"""Protocols for language models over the model's own vocabulary."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from dragoman.arrays import Floats, Sparse
    from dragoman.ngram import Query, Text


class LM(Protocol):
    """One or more language models, its members, over one vocabulary."""

    @property
    def size(self) -> int:
        """The number of members."""

    def members(self, query: Query) -> Floats:
        """Give each member's P(word | context): [len(query), size].

        Each sums to one in every context. It gives 0 to `<s>` and to ids past the vocabulary's
        end, and more to every other word.
        """


class LMBuilder(Protocol):
    order: int

    def build(self, text: Text, memberships: Sparse, base: Floats) -> LM:
        """Estimate one member for each column of `memberships` [sentences, k], even an empty one.

        `base` [vocabulary] is the distribution that members back off to, below their unigrams.
        """


class Scorer(Protocol):
    def __call__(self, query: Query) -> Floats:
        """P(word | context): [len(query)]. Over all words, it sums to one in every context."""
