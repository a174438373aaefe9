"""The background and every part's experts, side by side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import LM, EncodedTurn, ExpertOutput, Experts, ExpertScorer, Speaker
from dragoman.ngram import EOS, Query
from dragoman.stored import Stored
from dragoman_plugins.policies.gating.experts import memoised, unk_query


@dataclass
class BackgroundExpert(Stored, tag="situation"):
    """The background, with the signals that belong to no part. The state counts the turns."""

    background: LM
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

    def weights(self, state: int) -> None:
        return None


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
