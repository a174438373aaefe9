"""The background and every part's experts, side by side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import LM
from dragoman.live import Said
from dragoman.ngram.text import EOS, Query
from dragoman.roles import Speaker
from dragoman.stored import Stored
from dragoman_plugins.policies.experts import Advice, Adviser, Experts, single, unknowns


@dataclass
class Situation(Stored, tag="situation"):
    """The background, with the signals that belong to no part. The state counts the turns."""

    background: LM
    log_counts: Floats  # [vocabulary + 1]; the last stands for any word beyond it
    unknown: float  # P(<unk>) with no context

    def start(self) -> int:
        return 0

    def observe(self, state: int, said: Said) -> int:
        return state + 1

    def adviser(self, state: int, speaker: Speaker) -> Adviser:
        def advise(query: Query) -> Advice:
            tokens, at = query.tokens, np.arange(len(query.tokens))
            position = at - np.maximum.accumulate(at * (tokens != 0) * (tokens <= EOS))
            signals = np.empty((len(tokens), 6 + len(speaker.roles)))
            signals[:, 0] = single(self.background, unknowns(query)) / self.unknown
            signals[:, 1] = single(self.background, Query(tokens, at, np.full_like(tokens, EOS)))
            signals[:, 2], signals[:, 3] = 1 + position, 1 + state
            signals[:, :4] = np.log(signals[:, :4])
            signals[:, 4], signals[:, 5] = position == 0, self.log_counts.take(tokens, mode="clip")
            signals[:, 6:] = speaker.roles
            return Advice(single(self.background, query)[:, None], signals)

        return advise

    def weights(self, state: int) -> None:
        return None


@dataclass
class Panel(Stored, tag="panel"):
    """The state is a tuple of the parts' states. The first part is the `Situation`."""

    parts: list[Experts]

    def start(self) -> tuple[Any, ...]:
        return tuple(part.start() for part in self.parts)

    def observe(self, state: tuple[Any, ...], said: Said) -> tuple[Any, ...]:
        return tuple(part.observe(s, said) for part, s in zip(self.parts, state, strict=True))

    def advisers(self, state: tuple[Any, ...], speaker: Speaker) -> list[Adviser]:
        return [part.adviser(s, speaker) for part, s in zip(self.parts, state, strict=True)]

    def weights(self, state: tuple[Any, ...]) -> Floats | None:
        found = (part.weights(s) for part, s in zip(self.parts, state, strict=True))
        return next((weights for weights in found if weights is not None), None)
