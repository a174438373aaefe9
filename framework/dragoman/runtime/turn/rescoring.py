"""Rescores a recogniser's n-best list with the dialog's LMs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.data import Hypothesis, Turn
from dragoman.errors import engine_errors
from dragoman.interfaces import DialogContext, Weights
from dragoman.reranking import Feature, FeatureInput, reranked_scores
from dragoman.runtime.components import Components
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.turn.live_turn import ListOrigin
from dragoman.speech.critical_words import keeps, rivals
from dragoman.speech.nbest_list import TurnList, distinct
from dragoman.speech.out_of_domain import RescoringOptions, contenders, text_odds
from dragoman.speech.score_scale import ScoreScale
from dragoman.speech.settings import FROM_TEXT, AsrSettings, SpeechSettings

# A sixth of the least weights that tuning has chosen for a real recogniser, to settle near ties.
UNTUNED = Weights(0.05, 0.1, -0.25)
MAX_TURN_ODDS = 20.0  # of one turn's being of the domain, or not, since it may be just a name


class Rescored(list[Hypothesis]):
    """Hypotheses, the best first. `lm_used` tells whether the LM had a part in their order.

    `rivals` are those that the recogniser finds nearly as likely, and that differ from the best in
    a critical word, as "fifty" does from "fifteen". The speaker should be asked.
    """

    def __init__(
        self, ranked: Iterable[Hypothesis] = (), lm_used: bool = False, rivals: Iterable[str] = ()
    ) -> None:
        super().__init__(ranked)
        self.lm_used, self.rivals = lm_used, list(rivals)


def settings_for(
    model: Components, lang: str, origin: ListOrigin, hypotheses: Sequence[Hypothesis] = ()
) -> AsrSettings:
    """Give what was tuned for the lists of this origin, or else what is safe for them."""
    tuned = model.speech or SpeechSettings()
    if origin != "corpus":
        return tuned.recognition.get(lang, FROM_TEXT if origin == "recognizer" else AsrSettings())
    if lang in tuned.lists:
        return tuned.lists[lang]
    # The scale is unknown, so scores that are all small are stretched.
    largest = max((abs(h.score) for h in hypotheses), default=0.0)
    return AsrSettings(UNTUNED, scale=ScoreScale(1 / largest if 1e-300 < largest < 1 else 1))


def rescored(
    nbest: TurnList | None,
    hypotheses: Sequence[Hypothesis],
    settings: AsrSettings,
    lang: str,
    options: RescoringOptions,
) -> Rescored:
    """Rank a recogniser's list by its `TurnList`; or without one, in the recogniser's own order."""
    if nbest:
        with engine_errors("rescorer"):
            ranked = nbest.ranked(settings)
    else:
        ranked = own_order(hypotheses, settings.scale)
    scaled = settings.scale.apply(hypotheses) if settings.scale else hypotheses
    return Rescored(ranked, bool(nbest), rivals(ranked[0].text, scaled, lang, options.rival_gap))


def fused(
    nbest: FeatureInput,
    features: Mapping[str, Feature],
    settings: AsrSettings,
    options: RescoringOptions,
) -> Rescored:
    """Rank what a search with shallow fusion found. The first hypothesis is the best without it."""
    hypotheses, fusion, lang = nbest.hypotheses, nbest.lms, nbest.lang
    assert fusion
    found = contenders(hypotheses, hypotheses[0], fusion, options.domain_prior)
    scores = reranked_scores(replace(nbest, hypotheses=found), features, settings.all_weights)
    # The acoustic scores alone would make rivals of misspellings.
    scored = [Hypothesis(h.text, score) for h, score in zip(found, scores, strict=True)]
    first = fusion.tokenizer(found[0].text)
    allowed = [
        h
        for h in scored
        if settings.changes_critical_words or keeps(first, fusion.tokenizer(h.text), lang)
    ]
    ranked = sorted(allowed, key=lambda h: -h.score)
    return Rescored(ranked, True, rivals(ranked[0].text, scored, lang, options.rival_gap))


def own_order(hypotheses: Sequence[Hypothesis], scale: ScoreScale | None) -> list[Hypothesis]:
    """Give the distinct hypotheses in the recogniser's own order, with its own scores."""
    sign = -1 if scale and scale.factor > 0 else 1
    return distinct(sorted(hypotheses, key=lambda h: sign * h.score) if scale else hypotheses)


def turn_list(
    dialog: DialogState,
    context: DialogContext,
    hypotheses: Sequence[Hypothesis],
    scale: ScoreScale | None,
    lang: str,
    options: RescoringOptions,
) -> TurnList:
    """Put a list that is not empty together with a dialog's LMs."""
    model, recent = dialog.model, dialog.turns[-options.recent_turns :]
    return TurnList(
        hypotheses=scale.apply(hypotheses) if scale else hypotheses,
        lang=lang,
        context=context,
        fusion=dialog.lms(context.speaker, lang),
        ids=model.lms.lexicon.vocabularies[lang].ids,
        counts=model.privacy.counts,
        dialog_odds=cache(partial(odds_of_domain, model.lms, recent)),
        is_given=bool(scale),
        options=options,
        features=model.engines.features,
    )


def odds_of_domain(lms: DialogLMs, turns: Sequence[Turn]) -> float:
    """Sum the turns' log odds of being of the domain, each clipped."""
    tokenizer, vocabularies = lms.lexicon.tokenizer_for, lms.lexicon.vocabularies
    odds = (
        text_odds(
            tokenizer(turn.lang)(turn.text), lms.backgrounds[turn.lang], vocabularies[turn.lang]
        )
        for turn in turns
        if turn.text and turn.lang in vocabularies
    )
    return sum(min(max(each, -MAX_TURN_ODDS), MAX_TURN_ODDS) for each in odds)
