"""Measures concept accuracy against MT quality, as noise makes recognition worse."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from dragoman.corpus.dialogs import SPLIT_SEED
from dragoman.data import Hypothesis, Utterance
from dragoman.errors import DragomanError
from dragoman.evaluation.classifier import Predictions
from dragoman.evaluation.concepts import labels_of, scope
from dragoman.evaluation.direction import share_withheld
from dragoman.evaluation.measures import signatures, translation_measures, word_error_rate
from dragoman.evaluation.recordings import Noise, Recordings
from dragoman.evaluation.replay import Inputs, Replay
from dragoman.experiments.components.concepts import UtteranceRun
from dragoman.experiments.measures.concepts import ConceptAccuracy
from dragoman.experiments.run import Findings, check_count
from dragoman.registry import build
from dragoman.report.robustness import conclusion, notes, sections
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.settings import SpeechSettings


class NoiseLevels(ConceptAccuracy):
    """Adds the levels to the concepts' own measures. MT is scored without the phrasebook."""

    keys = "snrs", "utterances"

    def __init__(self, run: UtteranceRun) -> None:
        super().__init__(run)
        config, lang = run.config, run.model.lang
        _check(config)
        self._spoken = _choose(run.corpus.sampled, config["utterances"])
        self._synthesizer = build("synthesizer", config["synthesizer"])
        if not (voices := self._synthesizer.voices(lang)):
            raise DragomanError(f"The synthesizer has no voice for '{lang}'. Give it one.")
        self._voices, self._snrs = voices, [None, *sorted(set(config["snrs"]), reverse=True)]

    def measure(self) -> Findings:
        run, spoken, found = self.run, self._spoken, super().measure()
        source, target = run.model.languages
        tokenizer = run.trainer.pipeline.tokenizer_for(source)
        restorer = TextRestorer.fit([u.text for u in run.corpus.sampled["train"]], tokenizer)
        speech = SpeechSettings(writing={source: restorer})
        model = run.condition(speech=speech)
        replays = [Replay.of(inputs, model.engines, "phrasebook") for inputs in self._inputs()]
        outputs = [replay.play(model, "Testing")[source] for replay in replays]
        run.time(replays[1], speech=speech)

        has_references = any(u.translation for u in spoken)
        references = [u.translation for u in spoken] if has_references else outputs[0].translations
        quality = translation_measures(references, target)
        del quality["ter"]
        wer = word_error_rate([u.text for u in spoken], tokenizer)
        levels = []
        for level, (snr, output) in enumerate(zip([None, *self._snrs], outputs, strict=True)):
            accuracies, predictions = self._by_concept(output.transcripts)
            levels.append(
                {
                    "input": "speech" if level else "text",
                    "snr": snr,
                    "wer": wer.overall(output.transcripts) if level else 0.0,
                    **accuracies,
                    **{key: each.overall(output.translations) for key, each in quality.items()},
                    "refused": share_withheld(output.translations),
                }
            )
        run.data["spoken"] = spoken
        metrics: dict[str, Any] = found.metrics | {
            "levels": levels,
            "mt_reference": "translations" if has_references else "mt_of_clean_text",
            "cases": found.metrics["cases"] | {"bleu": sum(map(bool, references))},
            "synthetic_voices": self._voices[: len(spoken)],
            "languages": [source, target],
            "utterances": found.metrics["utterances"] | {"spoken": len(spoken)},
            "sacrebleu": signatures(quality),
        }
        noisiest = [  # runs compare only at the same level of noise
            replace(each, basis=f"{each.basis} {self._snrs[-1]} dB")
            for each in predictions.estimates(spoken, "noisiest_")
        ]
        return Findings(
            "Concepts and MT under recognition errors",
            conclusion(levels, len(spoken)),
            [found.conclusion, *found.notes, *notes(metrics)],
            sections(levels, len(spoken), found.sections),
            metrics,
            found.score,
            lambda: noisiest + found.estimates(),
        )

    def _inputs(self) -> list[Inputs]:
        """Give the clean text, and then the speech at each signal-to-noise ratio."""
        dialogs, lang = self.run.as_dialogs(self._spoken), self.run.model.lang
        # As a list of one, so that it is written out as transcripts are.
        clean = [
            replace(d, turns=tuple(replace(t, nbest=(Hypothesis(t.text, 0.0),)) for t in d.turns))
            for d in dialogs
        ]
        inputs = [Inputs.of_lists(clean, lang)]
        for snr in self._snrs:
            noise = None if snr is None else Noise(snr, [self.run.seed])
            recordings = Recordings([], self._synthesizer, self._voices, noise=noise)
            inputs.append(Inputs(dialogs, [lang], "audio", recordings=recordings))
        return inputs

    def _by_concept(self, texts: list[str]) -> tuple[dict[str, float | None], Predictions]:
        run, labels = self.run, [u.label for u in self._spoken]
        matcher = run.parts["concepts"].trained.concepts.matcher
        wordings = [concept.wording for concept in matcher.inventory.concepts]
        of_concept = labels_of(wordings, run.corpus.sampled["train"])
        matches = matcher.match(texts, run.condition().engines.verifier, usable_only=False)
        # An empty transcript is a miss: it goes to an extra concept, which has no label.
        nearest = [m.alternatives if text else [-1] for m, text in zip(matches, texts, strict=True)]
        checked = scope(matches, labels, of_concept, [])
        answers = Predictions([u.text for u in self._spoken], nearest, labels, [*of_concept, None])
        passed = {key: checked[key] for key in ("passed", "passed_precision")}
        passed["passed_cases"] = checked["cases"]["passed_precision"]
        return answers.accuracies() | passed, answers


def _check(config: dict[str, Any]) -> None:
    for kind in "recognizer", "synthesizer", "translator":
        if not config[kind]:
            raise DragomanError(f"experiment=robustness needs a {kind}.")
    check_count(config, "utterances")
    snrs = config["snrs"]
    if not (
        isinstance(snrs, list) and all(type(s) in (int, float) and abs(s) <= 100 for s in snrs)
    ):
        raise DragomanError(f"snrs must list decibels from -100 to 100, as [20,10], not '{snrs}'.")


def _choose(parts: dict[str, list[Utterance]], count: int) -> list[Utterance]:
    labelled = [u for u in parts.get("test", []) if u.label is not None and u.text.strip()]
    if not (labelled and any(u.label for u in parts["train"])):
        raise DragomanError(
            "experiment=robustness needs training and test utterances with labels. "
            "Set corpus.train and corpus.test, or name a corpus, as in corpus=clinc150."
        )
    order = np.random.default_rng(SPLIT_SEED).permutation(len(labelled))
    return [labelled[n] for n in order[:count]]
