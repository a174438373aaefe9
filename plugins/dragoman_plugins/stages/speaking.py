"""The stage that speaks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import methodcaller
from typing import TYPE_CHECKING

from dragoman.errors import DragomanError
from dragoman.languages import spoken
from dragoman.pipeline import LiveTurn

if TYPE_CHECKING:
    from dragoman.pipeline import StageContext


@dataclass
class Speak:
    """Synthesises the spoken form of the translation."""

    phase = "speaking"
    fork_safe = True

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if not turn.translation:
            return turn
        try:
            text = spoken(turn.translation, turn.target)
            audio = context.use("synthesizer", methodcaller("speak", text, turn.target))
        except DragomanError as error:  # the listener can still read it
            return replace(turn, speech_problem=str(error))
        if not len(audio.samples):
            problem = f"The voice for '{turn.target}' can pronounce none of the translation."
            return replace(turn, speech_problem=problem)
        return replace(turn, speech=audio)
