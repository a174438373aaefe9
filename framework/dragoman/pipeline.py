"""What a plugin of the kind `stage` takes, gives and may ask for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dragoman.runtime.turn.attempts import SearchOptions
from dragoman.runtime.turn.live_turn import LiveTurn, PhraseMatch
from dragoman.speech.itn.questions import with_mark_of, with_question_marks
from dragoman.speech.out_of_domain import RescoringOptions

if TYPE_CHECKING:
    from dragoman.runtime.turn.context import StageContext
    from dragoman.runtime.turn.pipeline import Stage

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


def __getattr__(name: str) -> Any:
    """Import these two on first use. They bring in the whole runtime, and serve only as types."""
    if name in ("Stage", "StageContext"):
        return getattr(import_module("dragoman.runtime.turn.pipeline"), name)
    raise AttributeError(name)
