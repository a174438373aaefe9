"""What a plugin of the kind `stage` takes, gives and may ask for."""

from dragoman.runtime.turn.attempts import SearchOptions
from dragoman.runtime.turn.context import StageContext
from dragoman.runtime.turn.live_turn import LiveTurn, PhraseMatch
from dragoman.runtime.turn.pipeline import Stage
from dragoman.speech.itn.questions import with_mark_of, with_question_marks
from dragoman.speech.out_of_domain import RescoringOptions

__all__ = [
    "LiveTurn",
    "PhraseMatch",
    "RescoringOptions",
    "SearchOptions",
    "Stage",
    "StageContext",
    "with_mark_of",
    "with_question_marks",
]
