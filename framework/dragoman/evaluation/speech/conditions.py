"""Tunes fusion weights on one part of a corpus, or compares conditions on it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from dragoman.arrays import Floats
from dragoman.evaluation.estimate import Estimate, Unit
from dragoman.evaluation.speech.measures import Measure, translation_measures, word_error_rate
from dragoman.evaluation.speech.mert import is_gain, tune
from dragoman.evaluation.speech.simulation import Output, Simulation, TurnCallback
from dragoman.interfaces import Tokenizer, Weights
from dragoman.live.fusion import OFF
from dragoman.parallel import parallel_map
from dragoman.runtime.model import Model
from dragoman.speech.critical_words import critical_words
from dragoman.speech.settings import AsrSettings
from dragoman.stage_cache import stage

RECOGNITION_START, RECOGNITION_ROUNDS = Weights(1.6, 4.0, -16.0), 3
TRANSLATION_START, TRANSLATION_ROUNDS = Weights(0.55, 1.5, -4.0), 3
EXTERNAL_START = 0.3


@dataclass
class Condition:
    model: Model
    recognition: AsrSettings
    translation: Weights = OFF


@stage
def tune_search(simulation: Simulation, model: Model) -> tuple[AsrSettings, float]:
    """Tune shallow fusion by MERT, and give its WER. It is off unless it gains.

    It may change critical words only if it makes fewer errors in those.
    """
    texts, lang = [turn.text for _, turn in simulation.asr.spoken], simulation.asr.lang
    tokenizer = model.lms.lexicon.tokenizer_for(lang)
    wer, outputs = word_error_rate(texts, tokenizer), {}

    def play(weights: Weights, callback: TurnCallback | None) -> list[str]:
        free = AsrSettings(weights, changes_critical_words=True)
        outputs[weights] = simulation.recognise(model, free, None, callback).transcripts
        return outputs[weights]

    def critical_errors(transcripts: list[str]) -> Floats:
        sides = (
            [critical_words(tokenizer(t), lang) for t in side] for side in (texts, transcripts)
        )
        return np.array(list(map(Levenshtein.distance, *sides)))

    start = replace(RECOGNITION_START, external=EXTERNAL_START if simulation.external_lm else 0.0)
    weights, _ = tune(play, wer, start, RECOGNITION_ROUNDS)
    alone, fused = outputs[OFF], outputs[weights]
    earned = is_gain(critical_errors(alone), critical_errors(fused))
    settings = AsrSettings(weights, changes_critical_words=earned)
    if not earned:
        fused = simulation.recognise(model, settings).transcripts
    errors = (wer.by_dialog(each, range(len(texts)))[:, 0] for each in (alone, fused))
    return (
        (settings, wer.overall(fused)) if is_gain(*errors) else (AsrSettings(), wer.overall(alone))
    )


@dataclass
class SpeechEvaluation:
    simulation: Simulation
    tokenizer: Tokenizer
    target: str

    def __post_init__(self) -> None:
        spoken = self.simulation.asr.spoken
        self.dialog_of = [dialog for dialog, _ in spoken]
        self.texts = [turn.text for _, turn in spoken]
        self.wer = word_error_rate(self.texts, self.tokenizer)
        self.quality = translation_measures([turn.translation for _, turn in spoken], self.target)

    @stage
    def tune_translation(self, model: Model) -> tuple[Weights, float | None]:
        """Tune the weights of MT rescoring by MERT, on reference text, and give their BLEU."""
        simulation, bleu = self.simulation, self.quality["bleu"]
        if not simulation.translator:
            return OFF, None
        start = replace(
            TRANSLATION_START, external=EXTERNAL_START if simulation.external_lm else 0.0
        )
        weights, loss = tune(
            lambda w, seen: simulation.translate(model, w, self.texts, callback=seen).translations,
            Measure(bleu.statistics, lambda total: -bleu.score(total)), start, TRANSLATION_ROUNDS,
        )  # fmt: skip
        return weights, -loss

    def recognise(self, conditions: dict[str, Condition], cheating: bool) -> dict[str, list[str]]:
        """Transcribe under each condition. "cheating" builds on "adapted", which goes first.

        A recogniser's output is cached as it is made, so only given lists are spread over workers.
        """
        simulation = self.simulation

        def play(name: str) -> dict[str, list[str]]:
            model, settings = conditions[name].model, conditions[name].recognition
            outputs = {name: simulation.recognise(model, settings)}
            if cheating and name == "adapted":
                outputs["cheating"] = simulation.recognise(model, settings, outputs[name])
            return {name: output.transcripts for name, output in outputs.items()}

        # The two that cost most go to different workers.
        names = sorted(conditions, key=lambda name: (name != "adapted", name != "baseline"))
        played = parallel_map(play, names, "Testing") if simulation.asr.listed else map(play, names)
        found = {name: texts for each in played for name, texts in each.items()}
        return {name: found[name] for name in [*conditions, "cheating"] if name in found}

    def gains(self, steps: dict[str, list[str]], seed: int) -> dict[str, dict[str, Any]]:
        """Give each step's WER, and its change and p against the step before."""
        sums = [self.wer.by_dialog(texts, self.dialog_of) for texts in steps.values()]
        rows = [
            self.wer.summary("wer", b, a, seed)
            for a, b in zip([sums[0], *sums], sums, strict=False)
        ]
        for (before, after), row in zip(pairwise(sums), rows[1:], strict=True):
            row["change"], row["change_interval"] = self.wer.difference("wer", after, before, seed)
        return dict(zip(steps, rows, strict=True))

    def compare(
        self,
        conditions: dict[str, Condition],
        transcripts: dict[str, list[str]],
        hears: bool,
        seed: int,
    ) -> tuple[dict[str, Any], list[Estimate], dict[str, Output]]:
        """Score each condition from speech and, if there is a translator, from the reference text.

        The estimates are the adapted condition's, and the outputs are the translations from
        speech. Without `hears`, nothing was recognised.
        """
        results = self._summaries({"wer": self.wer}, transcripts, seed)
        estimates, gain = [], {}
        if hears:
            estimates.append(self._estimate("wer", "share", self.wer, transcripts["adapted"]))
            gain["wer"] = self._gain("wer", self.wer, transcripts, seed)
        if not self.simulation.translator:
            blank = dict.fromkeys(self.quality)
            results = {name: r | blank for name, r in results.items()}
            return {"conditions": results, "from_text": {}, "gain": gain}, estimates, {}
        outputs = [
            self._translations(conditions, texts)
            for texts in (transcripts, dict.fromkeys(transcripts, self.texts))
        ]
        texts = [{name: out.translations for name, out in each.items()} for each in outputs]
        spoken, typed = (self._summaries(self.quality, each, seed) for each in texts)
        for name, measure in self.quality.items():
            estimates.append(self._estimate(name, "number", measure, texts[0]["adapted"]))
        gain["bleu"] = self._gain("bleu", self.quality["bleu"], texts[0], seed)
        results = {name: r | spoken[name] for name, r in results.items()}
        return {"conditions": results, "from_text": typed, "gain": gain}, estimates, outputs[0]

    def _gain(
        self, name: str, measure: Measure, texts: dict[str, Any], seed: int
    ) -> dict[str, Any]:
        """Give the adapted condition's score minus that of the engines alone."""
        return measure.gain(name, texts["adapted"], texts["none"], self.dialog_of, seed)

    def _estimate(self, name: str, unit: Unit, measure: Measure, texts: list[Any]) -> Estimate:
        asr = self.simulation.asr
        dialogs = [asr.dialogs[number] for number in dict.fromkeys(self.dialog_of)]
        statistics = measure.by_dialog(texts, self.dialog_of)
        basis = dialogs, asr.lang, self.tokenizer
        return Estimate.over(name, unit, dialogs, statistics, measure.score, basis)

    def _translations(
        self, conditions: dict[str, Condition], texts: dict[str, list[str]]
    ) -> dict[str, Output]:
        outputs: dict[str, Output] = {}
        for name, sources in texts.items():
            c = conditions.get(name) or conditions["adapted"]
            finished = None if name in conditions else outputs["adapted"]
            outputs[name] = self.simulation.translate(c.model, c.translation, sources, finished)
        return outputs

    def _summaries(
        self, measures: dict[str, Measure], outputs: dict[str, Any], seed: int
    ) -> dict[str, dict[str, Any]]:
        results: dict[str, dict[str, Any]] = {name: {} for name in outputs}
        for key, measure in measures.items():
            sums = {name: measure.by_dialog(out, self.dialog_of) for name, out in outputs.items()}
            for name, result in results.items():
                result |= measure.summary(key, sums[name], sums["baseline"], seed)
        return results
