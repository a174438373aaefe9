"""The stages that notice a turn in the listener's language."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dragoman.languages import Language, has_words_of, is_in, name_of, sentences, words
from dragoman.pipeline import LiveTurn

if TYPE_CHECKING:
    from dragoman.pipeline import StageContext


@dataclass
class SpokenLanguage:
    """Refuses speech that the recogniser finds to be in the listener's language."""

    phase = "listening"
    fork_safe = True
    min_odds: float = 9.0  # for that language; lower ones refuse more speakers who have an accent
    short_answer: int = 2  # words; so few may sound like any language
    min_odds_of_short_answer: float = 200.0

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if not (turn.audio and (turn.text or turn.unheard == "unclear")):
            return turn
        is_short = turn.text and len(words(turn.text)) <= self.short_answer
        odds = self.min_odds_of_short_answer if is_short else self.min_odds
        found = context.identify(turn.audio)
        if turn.lang in found and found.get(turn.target, 0) > odds * found[turn.lang]:
            return replace(turn, text="", unheard="other_language", problem=_advice(turn))
        return turn


@dataclass
class TextLanguage:
    """Passes on a text that is in the listener's language, and refuses one that is partly so."""

    phase = "translating"
    fork_safe = True
    min_words: int = 4  # of a sentence that is judged apart from the rest of its turn

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if turn.is_answered:
            return turn
        stated, other = Language.of(turn.lang), Language.of(turn.target)
        parts = (s for s in sentences(turn.text, turn.lang) if len(s.split()) >= self.min_words)
        if not any(is_in(text, other, stated) for text in [turn.text, *parts]):
            return turn
        turn = replace(turn, other_language=turn.target, candidates=())
        if has_words_of(turn.text, stated, other):
            return replace(turn, problem=_advice(turn))
        return replace(turn, translation=turn.text, provisional=False)


def _advice(turn: LiveTurn) -> str:
    stated, other = name_of(turn.lang), name_of(turn.target)
    return f"This seems to be {other}, not {stated}. Give it as {other}, or say it in {stated}."
