"""Rescores a recogniser's n-best list in a session."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.data import Hypothesis, Turn
from dragoman.interfaces import Weights
from dragoman.runtime.engines import engine_errors
from dragoman.speech.critical_words import rivals
from dragoman.speech.nbest_list import TurnList, distinct
from dragoman.speech.out_of_domain import text_odds
from dragoman.speech.score_scale import ScoreScale
from dragoman.speech.settings import AsrSettings

if TYPE_CHECKING:
    from dragoman.runtime.session import Session

# A sixth of the least weights that tuning has chosen for a real recogniser, to settle near ties.
UNTUNED = Weights(0.05, 0.1, -0.25)
RECENT_TURNS, MAX_TURN_ODDS = 3, 20.0


class Rescored(list[Hypothesis]):
    """Hypotheses, the best first. `lm_used` tells whether the LM had a part in their order.

    `rivals` are those that the recogniser finds nearly as likely, and that differ from the best in
    a critical word, as "fifty" does from "fifteen". The speaker should be asked.
    """

    def __init__(self, hypotheses: Iterable[Hypothesis] = (), lm_used: bool = False) -> None:
        super().__init__(hypotheses)
        self.lm_used = lm_used
        self.rivals: list[str] = []


def rescore_given(
    session: Session, hypotheses: Sequence[Hypothesis], speaker: str | None, lang: str
) -> Rescored:
    """Rescore the list of a recogniser that is not the model's."""
    speech = session.model.speech
    if not (settings := speech and speech.lists.get(lang)):
        # The scale is unknown, so scores that are all small are stretched.
        largest = max((abs(h.score) for h in hypotheses), default=0.0)
        settings = AsrSettings(
            UNTUNED, scale=ScoreScale(1 / largest if 1e-300 < largest < 1 else 1)
        )
    return rescored(session, hypotheses, settings, speaker, lang)


def rescored(
    session: Session,
    hypotheses: Sequence[Hypothesis],
    settings: AsrSettings,
    speaker: str | None,
    lang: str,
) -> Rescored:
    found = Rescored(own_order(hypotheses, settings.scale))
    if hypotheses and settings.uses_lm and lang in session.states:
        nbest = turn_list(session, hypotheses, settings.scale, speaker, lang)
        with engine_errors("rescorer"):
            found = Rescored(nbest.ranked(settings), True)
    if found:
        scaled = settings.scale.apply(hypotheses) if settings.scale else hypotheses
        found.rivals = rivals(found[0].text, scaled, lang)
    return found


def own_order(hypotheses: Sequence[Hypothesis], scale: ScoreScale | None) -> list[Hypothesis]:
    """Give the distinct hypotheses in the recogniser's own order, with its own scores."""
    sign = -1 if scale and scale.factor > 0 else 1
    return distinct(sorted(hypotheses, key=lambda h: sign * h.score) if scale else hypotheses)


def turn_list(
    session: Session,
    hypotheses: Sequence[Hypothesis],
    scale: ScoreScale | None,
    speaker: str | None,
    lang: str,
) -> TurnList:
    """Put a list that is not empty together with the session's LMs."""
    fusion, counts = session.lms(speaker, lang), session.model.privacy.counts
    scaled = scale.apply(hypotheses) if scale else hypotheses
    odds = cache(partial(_dialog_odds, session.model.lms, session.turns[-RECENT_TURNS:]))
    ids = session.model.lms.lexicon.vocabularies[lang].ids
    return TurnList(scaled, lang, session.context(speaker), fusion, ids, counts, odds, bool(scale))


def _dialog_odds(lms: DialogLMs, turns: Sequence[Turn]) -> float:
    """Sum the turns' log odds of being of the domain, each clipped, as one may be just a name."""
    tokenizer, vocabularies = lms.lexicon.tokenizer_for, lms.lexicon.vocabularies
    odds = (
        text_odds(
            tokenizer(turn.lang)(turn.text), lms.backgrounds[turn.lang], vocabularies[turn.lang]
        )
        for turn in turns
        if turn.text and turn.lang in vocabularies
    )
    return sum(min(max(each, -MAX_TURN_ODDS), MAX_TURN_ODDS) for each in odds)
