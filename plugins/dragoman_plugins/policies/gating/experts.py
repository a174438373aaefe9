"""The experts of a mixture, side by side, and the lookups that they share."""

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
    Experts,
    ExpertScorer,
    Speaker,
)
from dragoman.live import Unadapted
from dragoman.ngram import EOS, UNK, Query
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


@dataclass
class BackgroundExpert(Unadapted, tag="situation"):
    """The background, with the signals that belong to no part. The state counts the turns."""

    log_counts: Floats  # [vocabulary + 1]; the last stands for any word beyond it
    unknown: float  # P(<unk>) with no context

    def start(self) -> int:
        return 0

    def observe(self, state: int, said: EncodedTurn) -> int:
        return state + 1

    def expert_scorer(self, state: int, speaker: Speaker) -> ExpertScorer:
        def score(query: Query) -> ExpertOutput:
            tokens, at = query.tokens, np.arange(len(query.tokens))
            position = at - np.maximum.accumulate(at * (tokens != 0) * (tokens <= EOS))
            signals = np.empty((len(tokens), 6 + len(speaker.roles)))
            signals[:, 0] = memoised(self.background, unk_query(query)) / self.unknown
            signals[:, 1] = memoised(self.background, Query(tokens, at, np.full_like(tokens, EOS)))
            signals[:, 2], signals[:, 3] = 1 + position, 1 + state
            signals[:, :4] = np.log(signals[:, :4])
            signals[:, 4], signals[:, 5] = position == 0, self.log_counts.take(tokens, mode="clip")
            signals[:, 6:] = speaker.roles
            return ExpertOutput(memoised(self.background, query)[:, None], signals)

        return score


@dataclass
class ExpertSet(Stored, tag="panel"):
    """The parts of a mixture, the `BackgroundExpert` first. Its state is a tuple of theirs."""

    parts: list[Experts]

    def start(self) -> tuple[Any, ...]:
        return tuple(part.start() for part in self.parts)

    def observe(self, state: tuple[Any, ...], said: EncodedTurn) -> tuple[Any, ...]:
        return tuple(part.observe(s, said) for part, s in zip(self.parts, state, strict=True))

    def expert_scorers(self, state: tuple[Any, ...], speaker: Speaker) -> list[ExpertScorer]:
        return [part.expert_scorer(s, speaker) for part, s in zip(self.parts, state, strict=True)]

    def weights(self, state: tuple[Any, ...]) -> Floats | None:
        found = (part.weights(s) for part, s in zip(self.parts, state, strict=True))
        return next((weights for weights in found if weights is not None), None)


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
