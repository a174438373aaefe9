"""Tunes the weights of shallow fusion in a recogniser's own search."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from dragoman.arrays import Floats
from dragoman.evaluation.measures import Measure, word_error_rate
from dragoman.evaluation.replay import Inputs, Replay, variant
from dragoman.evaluation.tuning.mert import TurnCallback, is_gain, tune
from dragoman.interfaces import Weights
from dragoman.live.fusion import OFF
from dragoman.runtime.model import Model
from dragoman.runtime.turn.pipeline import TurnRun
from dragoman.speech.critical_words import critical_words
from dragoman.speech.nbest_list import distinct
from dragoman.speech.settings import AsrSettings, SpeechSettings
from dragoman.stage_cache import stage

RECOGNITION_START, RECOGNITION_ROUNDS = Weights(1.6, 4.0, -16.0), 3
TRANSLATION_START, TRANSLATION_ROUNDS = Weights(0.55, 1.5, -4.0), 3
EXTERNAL_START = 0.3


def hearing(model: Model, inputs: Inputs, settings: AsrSettings) -> Model:
    """Give a variant of a model that rescores these inputs with these settings."""
    place = "lists" if inputs.form == "lists" else "recognition"
    changes: dict = {place: dict.fromkeys(inputs.languages, settings)}
    return variant(model, speech=replace(model.speech or SpeechSettings(), **changes))


@stage
def tune_search(replay: Replay, model: Model) -> tuple[AsrSettings, float]:
    """Tune shallow fusion by MERT, and give its WER. It is off unless it gains.

    It may change critical words only if it makes fewer errors in those.
    """
    [(lang, played)] = replay.inputs.turns.items()
    texts, tokenizer = [each.turn.text for each in played], model.lms.lexicon.tokenizer_for(lang)
    wer, outputs = word_error_rate(texts, tokenizer), {}

    def play(weights: Weights, callback: TurnCallback | None) -> list[str]:
        def watch(number: int, run: TurnRun) -> None:
            allowed = {h.text for h in run.turn.ranked if run.turn.origin == "fusion"}
            found = [h for h in distinct(run.turn.hypotheses) if h.text in allowed]
            assert callback
            callback(number, found, run.context.search_fusion)

        free = hearing(model, replay.inputs, AsrSettings(weights, changes_critical_words=True))
        outputs[weights] = replay.play(free, "Tuning", None, callback and watch)[lang].transcripts
        return outputs[weights]

    def critical_errors(transcripts: list[str]) -> Floats:
        sides = (
            [critical_words(tokenizer(t), lang) for t in side] for side in (texts, transcripts)
        )
        return np.array(list(map(Levenshtein.distance, *sides)))

    has_external = bool(model.engines.of("external_lm"))
    start = replace(RECOGNITION_START, external=EXTERNAL_START * has_external)
    weights, _ = tune(play, wer, start, RECOGNITION_ROUNDS)
    alone, fused = outputs[OFF], outputs[weights]
    earned = is_gain(critical_errors(alone), critical_errors(fused))
    settings = AsrSettings(weights, changes_critical_words=earned)
    if not earned:
        fused = replay.play(hearing(model, replay.inputs, settings), "Tuning")[lang].transcripts
    errors = (wer.by_dialog(each, range(len(texts)))[:, 0] for each in (alone, fused))
    return (
        (settings, wer.overall(fused)) if is_gain(*errors) else (AsrSettings(), wer.overall(alone))
    )


def tune_translation(replay: Replay, model: Model, bleu: Measure) -> tuple[Weights, float]:
    """Tune the weights of MT rescoring by MERT, on reference text, and give their BLEU."""
    [lang] = replay.inputs.languages
    target = model.other(lang)

    def play(weights: Weights, callback: TurnCallback | None) -> list[str | None]:
        def watch(number: int, run: TurnRun) -> None:
            turn, context = run.turn, run.context
            passing = [
                h for h in turn.candidates if h.text and not context.check(turn.text, h.text)
            ]
            assert callback
            callback(number, passing, context.lms(target))

        weighted = variant(model, speech=SpeechSettings(translation={target: weights}))
        return replay.play(weighted, "Tuning", None, callback and watch)[lang].translations

    has_external = bool(model.engines.of("external_lm"))
    start = replace(TRANSLATION_START, external=EXTERNAL_START * has_external)
    loss = Measure(bleu.statistics, lambda total: -bleu.score(total))
    weights, least = tune(play, loss, start, TRANSLATION_ROUNDS)
    return weights, -least
