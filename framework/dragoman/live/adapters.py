"""The base class of adapters, and the replay of a held-out dialog through one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from dragoman.arrays import Floats
from dragoman.interfaces import LM, EncodedTurn, HeldOutTurn, Scorer, Speaker, StateTracker
from dragoman.ngram import Query
from dragoman.stored import Stored


def replay(
    adapter: StateTracker, steps: Iterable[HeldOutTurn]
) -> Iterator[tuple[Any, Speaker, Query]]:
    """Yield each turn of one dialog, with the adapter's state just before it."""
    state = adapter.start()
    for step in steps:
        if step.sentence is not None:
            yield state, step.said.speaker, Query.sentences(step.sentence)
        state = adapter.observe(state, step.said)


@dataclass
class Unadapted(Stored, tag="unadapted"):
    """The adapter that ignores the dialog. Others derive from it, and override what they use."""

    background: LM

    def start(self) -> Any:
        return None

    def observe(self, state: Any, said: EncodedTurn) -> Any:
        return state

    def scorer(self, state: Any, speaker: Speaker) -> Scorer:
        return lambda query: self.background.members(query)[:, 0]

    def weights(self, state: Any) -> Floats | None:
        return None
