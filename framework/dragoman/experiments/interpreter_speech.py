"""Tunes an interpreter's recognition, on the n-best lists or the recordings that its corpus has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dragoman.adaptation.training import TrainingSet
from dragoman.errors import DragomanError
from dragoman.evaluation.speech.asr_outputs import from_text, from_turns, listen
from dragoman.evaluation.speech.conditions import Condition, SpeechEvaluation
from dragoman.evaluation.speech.simulation import Simulation
from dragoman.experiments.recognition import (
    RecognitionTuner,
    fit_restorer,
    has_lists,
    last,
    tune_on_lists,
)
from dragoman.experiments.speech_inputs import recognizer_for
from dragoman.experiments.trainer import Trainer
from dragoman.progress import tell
from dragoman.registry import build
from dragoman.runtime.model import Model
from dragoman.speech.settings import AsrSettings, SpeechSettings
from dragoman.stored.hashes import text_hash

RECORDED_DIALOGS = 30  # the most that are recognised for tuning


def tune_speech(
    model: Model, trainer: Trainer, adapted_on: Callable[[TrainingSet], Model]
) -> dict[str, Any]:
    """Give the model its speech settings. Return the test WER of each language that has lists."""
    config, corpus, engines = trainer.config, trainer.corpus, model.engines
    tokenizer, languages = model.lms.lexicon.tokenizer_for, list(model.lms.adapters)
    writing = {lang: fit_restorer(corpus, lang, tokenizer(lang)) for lang in languages}
    speech = model.speech = SpeechSettings(writing=writing, corpus=text_hash(corpus.given))
    external = next(iter(engines.of("external_lm")), None)
    simulation = Simulation(from_text([], model.lang), None, None, None, engines.verifier, external)
    rescorer = config.get("rescorer") and build("rescorer", config["rescorer"])
    tuner = RecognitionTuner(trainer, adapted_on, simulation, rescorer)
    speech.lists = tune_on_lists(tuner, languages)
    for lang in languages:
        try:
            if own := _on_recordings(tuner, model, lang):
                speech.recognition[lang] = own
        except DragomanError as error:  # translation needs no recording
            tell(f"The recogniser was not tuned for '{lang}'. {error}")
    scores = {}
    for lang, settings in speech.lists.items():
        if has_lists(corpus.test, lang):
            played = replace(simulation, asr=from_turns(corpus.test, lang))
            test = SpeechEvaluation(played, tokenizer(lang), model.other(lang))
            steps = {"alone": AsrSettings(scale=settings.scale), "adapted": settings}
            texts = test.recognise({k: Condition(model, v) for k, v in steps.items()}, False)
            scores[lang] = test.gains(texts, config["seed"])
    return scores


def _on_recordings(tuner: RecognitionTuner, model: Model, lang: str) -> AsrSettings | None:
    """Tune the model's recogniser on the dev dialogs whose turns in `lang` all have audio."""
    dialogs = [
        dialog
        for dialog in tuner.trainer.corpus.dev
        if (own := [t for t in dialog.turns if t.lang == lang]) and all(t.audio for t in own)
    ]
    if not (
        dialogs and model.speech and (first := next(iter(model.engines.of("recognizer")), None))
    ):
        return None
    recognizer = recognizer_for(tuner.trainer.config, first, lang)
    asr = listen(dialogs[:RECORDED_DIALOGS], lang, recognizer, None, tuning=True)
    restorer = model.speech.writing[lang]
    simulation = replace(tuner.simulation, asr=asr, recognizer=recognizer, restorer=restorer)
    settings = last(replace(tuner, simulation=simulation).adapted()[0])
    return replace(settings, fallback=recognizer is not first)
