"""Tunes fusion weights on one part of a corpus, or compares conditions on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from dragoman.data import Dialog
from dragoman.evaluation.estimate import Estimate, Unit
from dragoman.evaluation.speech.measures import Measure, translation_measures, word_error_rate
from dragoman.evaluation.speech.mert import tune
from dragoman.evaluation.speech.simulation import Output, Simulation
from dragoman.interfaces import Tokenizer, Weights
from dragoman.live.fusion import OFF
from dragoman.runtime.model import Model
from dragoman.stage_cache import stage

RECOGNITION_START, RECOGNITION_ROUNDS = Weights(1.6, 4.0, -16.0), 3
TRANSLATION_START, TRANSLATION_ROUNDS = Weights(0.55, 1.5, -4.0), 3
EXTERNAL_START = 0.3


@dataclass
class Condition:
    model: Model
    recognition: Weights
    translation: Weights


@dataclass
class SpeechEvaluation:
    simulation: Simulation
    tokenizer: Tokenizer
    target: str
    population: Sequence[Dialog] = ()  # see `Estimate.over`

    def __post_init__(self) -> None:
        spoken = self.simulation.asr.spoken
        self.dialog_of = [dialog for dialog, _ in spoken]
        self.texts = [turn.text for _, turn in spoken]
        self.wer = word_error_rate(self.texts, self.tokenizer)
        self.quality = translation_measures([turn.translation for _, turn in spoken], self.target)

    def tune(self, model: Model) -> tuple[Condition, dict[str, Any]]:
        """Tune the weights by MERT, and give their scores. MT is tuned on reference text."""
        recognition, translation, scores = self._tune(model)
        return Condition(model, recognition, translation), scores

    @stage
    def _tune(self, model: Model) -> tuple[Weights, Weights, dict[str, Any]]:
        simulation, bleu = self.simulation, self.quality["bleu"]
        external = EXTERNAL_START if simulation.external_lm else 0.0
        recognition, wer = tune(
            lambda w, seen: simulation.recognise(model, w, callback=seen).transcripts,
            self.wer, replace(RECOGNITION_START, external=external), RECOGNITION_ROUNDS,
        )  # fmt: skip
        if not simulation.translator:
            return recognition, OFF, {"wer": wer, "bleu": None}
        translation, loss = tune(
            lambda w, seen: simulation.translate(model, w, self.texts, callback=seen).translations,
            Measure(bleu.statistics, lambda total: -bleu.score(total)),
            replace(TRANSLATION_START, external=external), TRANSLATION_ROUNDS,
        )  # fmt: skip
        return recognition, translation, {"wer": wer, "bleu": -loss}

    def compare(
        self, conditions: dict[str, Condition], cheating: bool, seed: int
    ) -> tuple[dict[str, Any], list[Estimate]]:
        """Score each condition from speech and, if there is a translator, from the reference text.

        The estimates are the adapted condition's.
        """
        simulation = self.simulation
        heard = {
            name: simulation.recognise(c.model, c.recognition) for name, c in conditions.items()
        }
        if cheating:
            c = conditions["adapted"]
            heard["cheating"] = simulation.recognise(
                c.model, c.recognition, finished=heard["adapted"]
            )
        transcripts = {name: output.transcripts for name, output in heard.items()}
        results = self._summaries({"wer": self.wer}, transcripts, seed)
        estimates = []
        if simulation.restorer:  # or else nothing was recognised
            estimates.append(self._estimate("wer", "share", self.wer, transcripts["adapted"]))
        if not simulation.translator:
            blank = dict.fromkeys(self.quality)
            results = {name: r | blank for name, r in results.items()}
            return {"conditions": results, "from_text": {}}, estimates
        outputs = [
            self._translations(conditions, texts)
            for texts in (transcripts, dict.fromkeys(transcripts, self.texts))
        ]
        spoken, typed = (self._summaries(self.quality, each, seed) for each in outputs)
        for name, measure in self.quality.items():
            estimates.append(self._estimate(name, "number", measure, outputs[0]["adapted"]))
        results = {name: r | spoken[name] for name, r in results.items()}
        return {"conditions": results, "from_text": typed}, estimates

    def _estimate(self, name: str, unit: Unit, measure: Measure, texts: list[Any]) -> Estimate:
        asr = self.simulation.asr
        dialogs = [asr.dialogs[number] for number in dict.fromkeys(self.dialog_of)]
        statistics = measure.by_dialog(texts, self.dialog_of)
        basis = dialogs, asr.lang, self.tokenizer
        return Estimate.over(name, unit, dialogs, statistics, measure.score, basis, self.population)

    def _translations(
        self, conditions: dict[str, Condition], texts: dict[str, list[str]]
    ) -> dict[str, Any]:
        outputs: dict[str, Output] = {}
        for name, sources in texts.items():
            c = conditions.get(name) or conditions["adapted"]
            finished = None if name in conditions else outputs["adapted"]
            outputs[name] = self.simulation.translate(c.model, c.translation, sources, finished)
        return {name: output.translations for name, output in outputs.items()}

    def _summaries(
        self, measures: dict[str, Measure], outputs: dict[str, Any], seed: int
    ) -> dict[str, dict[str, Any]]:
        results: dict[str, dict[str, Any]] = {name: {} for name in outputs}
        for key, measure in measures.items():
            sums = {name: measure.by_dialog(out, self.dialog_of) for name, out in outputs.items()}
            for name, result in results.items():
                result |= measure.summary(key, sums[name], sums["baseline"], seed)
        return results
