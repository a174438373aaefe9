"""Wraps an adapter as an expert, and shares lookups among the experts of a mixture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import (
    LM,
    Adapter,
    EncodedTurn,
    ExpertOutput,
    ExpertScorer,
    Speaker,
)
from dragoman.ngram import UNK, Query
from dragoman.stored import Stored


@dataclass
class AdapterExpert(Stored, tag="single_expert"):
    """Any policy's adapter, as one expert with no signals."""

    adapter: Adapter

    def start(self) -> Any:
        return self.adapter.start()

    def observe(self, state: Any, said: EncodedTurn) -> Any:
        return self.adapter.observe(state, said)

    def expert_scorer(self, state: Any, speaker: Speaker) -> ExpertScorer:
        scorer = self.adapter.scorer(state, speaker)
        return lambda query: ExpertOutput(scorer(query)[:, None], np.empty((len(query.tokens), 0)))

    def weights(self, state: Any) -> Floats | None:
        return self.adapter.weights(state)


def side_by_side(outputs: Sequence[ExpertOutput]) -> ExpertOutput:
    return ExpertOutput(
        *(np.concatenate(columns, axis=1) for columns in zip(*outputs, strict=True))
    )


def memoised(lm: LM, query: Query) -> Floats:
    """Return a one-member LM's probabilities, kept since every part asks for the background's."""
    if (key := (memoised, id(lm))) not in query.memo:
        query.memo[key] = lm.members(query)[:, 0]
    return query.memo[key]


def unk_query(query: Query) -> Query:
    """Ask for `<unk>` after every context. Its probability shows how far an LM backs off there."""
    if unk_query not in query.memo:
        n = len(query.tokens)
        query.memo[unk_query] = Query(query.tokens, np.arange(n), np.full(n, UNK, np.int32))
    return query.memo[unk_query]
