"""The stages that make a transcript."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dragoman.errors import UnrecognisedSpeech
from dragoman.pipeline import (
    LiveTurn,
    RescoringOptions,
    with_mark_of,
    with_question_marks,
)

if TYPE_CHECKING:
    from dragoman.pipeline import StageContext


@dataclass
class Recognize:
    """Runs the recogniser, with the adapted LM in its search if it has one of its own."""

    phase = "listening"
    fork_safe = True
    hints: bool | None = None  # whether it always gets hints; null is as tuned, or a second pass

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if not turn.audio:
            return turn
        try:
            hypotheses, origin = context.recognize(turn.audio, self.hints)
        except UnrecognisedSpeech as error:
            return replace(turn, unheard="unclear", problem=str(error))
        text = hypotheses[0].text if hypotheses else ""
        return replace(turn, text=text, hypotheses=tuple(hypotheses), origin=origin)


@dataclass
class Rescore(RescoringOptions):
    """Chooses the transcript from the n-best list, by the weights or rescorer that were tuned."""

    phase = "listening"
    fork_safe = True

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if not turn.hypotheses:
            return turn
        ranked = context.rescore(turn, self)
        return replace(
            turn,
            text=with_mark_of(turn.hypotheses[0].text, ranked[0].text),
            ranked=tuple(ranked),
            lm_used=ranked.lm_used,
            rivals=tuple(ranked.rivals),
        )


@dataclass
class RestoreText:
    """Gives a raw transcript case, punctuation and digits, since MT expects written text."""

    phase = "listening"
    fork_safe = True

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if not turn.hypotheses:
            return turn
        text, *rivals = (_written(each, context) for each in (turn.text, *turn.rivals))
        return replace(turn, text=text, rivals=tuple(rivals))


def _written(text: str, context: StageContext) -> str:
    is_in_one_case = text.islower() or text.isupper()
    if not is_in_one_case or any(mark in text for mark in ".,?!"):
        return text
    return with_question_marks(context.restore(text) or f"{text.capitalize()}.", context.lang)
