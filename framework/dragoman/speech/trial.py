"""One part of a corpus with its references: tunes on it, or compares conditions on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from dragoman.evaluation.estimate import Estimate, Unit
from dragoman.evaluation.speech import Measure, translation_measures, word_error_rate
from dragoman.fusion import OFF, Weights
from dragoman.interfaces import Tokenizer
from dragoman.model import Model
from dragoman.speech.simulate import Output, Simulation
from dragoman.speech.tune import tune
from dragoman.stage_cache import stage

RECOGNITION_START, RECOGNITION_ROUNDS = Weights(1.6, 4.0, -16.0), 3
TRANSLATION_START, TRANSLATION_ROUNDS = Weights(0.55, 1.5, -4.0), 3


@dataclass
class Condition:
    model: Model
    recognition: Weights
    translation: Weights


@dataclass
class Trial:
    simulation: Simulation
    tokenizer: Tokenizer
    target: str

    def __post_init__(self) -> None:
        spoken = self.simulation.material.spoken
        self.dialog_of = [dialog for dialog, _ in spoken]
        self.texts = [turn.text for _, turn in spoken]
        self.wer = word_error_rate(self.texts, self.tokenizer)
        self.quality = translation_measures([turn.translation for _, turn in spoken], self.target)

    def tune(self, model: Model) -> tuple[Condition, dict[str, Any]]:
        """The weights, and the scores that they reach. Translation is tuned on reference text."""
        recognition, translation, scores = self._tune(model)
        return Condition(model, recognition, translation), scores

    @stage
    def _tune(self, model: Model) -> tuple[Weights, Weights, dict[str, Any]]:
        play, bleu = self.simulation, self.quality["bleu"]
        recognition, wer = tune(
            lambda weights, watch: play.recognise(model, weights, watch=watch).transcripts,
            self.wer, RECOGNITION_START, RECOGNITION_ROUNDS,
        )  # fmt: skip
        if not play.nbest:
            return recognition, OFF, {"wer": wer, "bleu": None}
        translation, loss = tune(
            lambda w, watch: play.translate(model, w, self.texts, watch=watch).translations,
            Measure(bleu.statistics, lambda total: -bleu.score(total)),
            TRANSLATION_START, TRANSLATION_ROUNDS,
        )  # fmt: skip
        return recognition, translation, {"wer": wer, "bleu": -loss}

    def compare(
        self, conditions: dict[str, Condition], cheating: bool, seed: int
    ) -> tuple[dict[str, Any], list[Estimate]]:
        """Each condition from speech and, if there is a translator, from the reference text.

        The estimates are the adapted condition's.
        """
        play = self.simulation
        heard = {name: play.recognise(c.model, c.recognition) for name, c in conditions.items()}
        if cheating:
            c = conditions["adapted"]
            heard["cheating"] = play.recognise(c.model, c.recognition, finished=heard["adapted"])
        transcripts = {name: output.transcripts for name, output in heard.items()}
        results = self._summaries({"wer": self.wer}, transcripts, seed)
        estimates = []
        if play.writing:  # or else nothing was recognised
            estimates.append(self._estimate("wer", "share", self.wer, transcripts["adapted"]))
        if not play.nbest:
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
        material = self.simulation.material
        dialogs = [material.dialogs[number] for number in dict.fromkeys(self.dialog_of)]
        statistics = measure.by_dialog(texts, self.dialog_of)
        basis = dialogs, material.lang, self.tokenizer
        return Estimate.over(name, unit, dialogs, statistics, measure.score, basis)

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
