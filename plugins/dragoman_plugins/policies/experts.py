"""What the parts of a mixture offer its gate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import LM, Adapter, Follower
from dragoman.live import Said
from dragoman.ngram.text import UNK, Query
from dragoman.roles import Speaker
from dragoman.stored import Stored


class Advice(NamedTuple):
    probabilities: Floats  # [words, experts]; each expert is a normalised model
    signals: Floats  # [tokens, signals], for the context that ends there, and never what follows


Adviser = Callable[[Query], Advice]


class Experts(Follower, Protocol):
    """Like an adapter, but with several distributions and with signals of how far to trust them."""

    def adviser(self, state: Any, speaker: Speaker) -> Adviser: ...


@dataclass
class Single(Stored, tag="single_expert"):
    """Any policy's adapter, as one expert with no signals."""

    adapter: Adapter

    def start(self) -> Any:
        return self.adapter.start()

    def observe(self, state: Any, said: Said) -> Any:
        return self.adapter.observe(state, said)

    def adviser(self, state: Any, speaker: Speaker) -> Adviser:
        scorer = self.adapter.scorer(state, speaker)
        return lambda query: Advice(scorer(query)[:, None], np.empty((len(query.tokens), 0)))

    def weights(self, state: Any) -> Floats | None:
        return self.adapter.weights(state)


def joined(advice: Sequence[Advice]) -> Advice:
    return Advice(*(np.concatenate(columns, axis=1) for columns in zip(*advice, strict=True)))


def single(lm: LM, query: Query) -> Floats:
    """A one-member LM's probabilities. Every part asks for the background's, so they are kept."""
    if (key := (single, id(lm))) not in query.memo:
        query.memo[key] = lm.members(query)[:, 0]
    return query.memo[key]


def unknowns(query: Query) -> Query:
    """`<unk>` after every context. Its probability shows how much a model has to back off there."""
    if unknowns not in query.memo:
        n = len(query.tokens)
        query.memo[unknowns] = Query(query.tokens, np.arange(n), np.full(n, UNK, np.int32))
    return query.memo[unknowns]
