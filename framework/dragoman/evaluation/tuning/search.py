"""Tunes the weights of shallow fusion in a recogniser's own search."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from dragoman.arrays import Floats
from dragoman.evaluation.measures import word_error_rate
from dragoman.evaluation.replay import Inputs, Replay, variant
from dragoman.evaluation.tuning.weights import TuningList, fit_weights, is_gain, log_errors
from dragoman.reranking import FeatureInput, feature_table
from dragoman.runtime.model import Model
from dragoman.runtime.turn.pipeline import TurnRun
from dragoman.speech.critical_words import critical_words
from dragoman.speech.nbest_list import distinct
from dragoman.speech.settings import AsrSettings, SpeechSettings
from dragoman.stage_cache import stage

START = {"lm": 1.6, "word": 4.0, "unknown": -16.0}  # the weights of the first search
ROUNDS = 3


def hearing(model: Model, inputs: Inputs, settings: AsrSettings) -> Model:
    """Give a variant of a model that rescores these inputs with these settings."""
    place = "lists" if inputs.form == "lists" else "recognition"
    changes: dict = {place: dict.fromkeys(inputs.languages, settings)}
    return variant(model, speech=replace(model.speech or SpeechSettings(), **changes))


@stage
def tune_search(replay: Replay, model: Model, seed: int) -> tuple[AsrSettings, float]:
    """Tune shallow fusion, and give its WER. It is off unless the paired test shows a gain.

    What a search finds depends on its weights. So each round plays the dev dialogs, pools the
    hypotheses with those of earlier rounds, and fits weights to the pool (Och, 2003). The weights
    that did best when played are kept. They may change critical words only for a gain in those.
    """
    [(lang, played)] = replay.inputs.turns.items()
    texts, tokenizer = [each.turn.text for each in played], model.lms.lexicon.tokenizer_for(lang)
    wer, dialog_of = word_error_rate(texts, tokenizer), [each.dialog for each in played]
    features = model.engines.tuned_features
    pool: dict[int, dict[str, Floats]] = {}

    def add(number: int, run: TurnRun) -> None:
        if run.turn.origin == "fusion":
            allowed = {h.text for h in run.turn.ranked}
            found = [h for h in distinct(run.turn.hypotheses) if h.text in allowed]
            nbest = FeatureInput(found, lang, run.context.engine_context, run.context.search_fusion)
            rows = zip((h.text for h in found), feature_table(nbest, features), strict=True)
            pool.setdefault(number, {}).update(rows)

    def play(settings: AsrSettings, pools: bool = False) -> list[str]:
        listening = hearing(model, replay.inputs, settings)
        return replay.play(listening, "Tuning", watch=add if pools else None)[lang].transcripts

    def errors(transcripts: list[str]) -> Floats:
        return np.array([wer.statistics(turn, text)[0] for turn, text in enumerate(transcripts)])

    def critical_errors(transcripts: list[str]) -> Floats:
        sides = (
            [critical_words(tokenizer(t), lang) for t in side] for side in (texts, transcripts)
        )
        return np.array(list(map(Levenshtein.distance, *sides)))

    trials, weights = [], {name: START.get(name, 0.0) for name in features}
    for _ in range(ROUNDS):
        settings = replace(AsrSettings.weighing(weights), changes_critical_words=True)
        trials.append((settings, play(settings, pools=True)))
        if not pool:
            break
        lists = [
            TuningList(
                0, np.array([*rows.values()]), np.array([wer.statistics(n, t) for t in rows])
            )
            for n, rows in pool.items()
        ]
        weights = dict(zip(features, fit_weights(lists, log_errors).tolist(), strict=True))
    settings, fused = min(trials, key=lambda trial: wer.overall(trial[1]))
    alone = play(AsrSettings())
    if not is_gain(critical_errors(alone), critical_errors(fused), dialog_of, seed):
        settings = replace(settings, changes_critical_words=False)
        fused = play(settings)
    if is_gain(errors(alone), errors(fused), dialog_of, seed):
        return settings, wer.overall(fused)
    return AsrSettings(), wer.overall(alone)
