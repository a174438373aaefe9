"""Measures the adapted LMs in ASR and MT, from one language, against less adapted conditions."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.errors import DragomanError
from dragoman.evaluation.direction import Direction, share_withheld
from dragoman.evaluation.measures import signatures
from dragoman.evaluation.replay import Inputs, Outputs, Replay
from dragoman.evaluation.tuning.search import hearing
from dragoman.experiments.components.recognition import last, transcribing
from dragoman.experiments.run import DialogRun, Findings, Part
from dragoman.live.fusion import OFF
from dragoman.parallel import parallel_map
from dragoman.registry import build
from dragoman.report import examples
from dragoman.report.speech import conclusion, notes, sections
from dragoman.reranking import Reranker
from dragoman.runtime.model import Model
from dragoman.speech.settings import AsrSettings

QUALITY = "bleu", "chrf", "ter"


@dataclass
class Condition:
    lms: DialogLMs
    recognition: AsrSettings
    rerankers: dict[str, Reranker] = field(default_factory=dict)


class SpeechConditions(Part):
    needs = "recognition", "reranking"
    keys = "dev_dialogs", "lists", "noise"

    def __init__(self, run: DialogRun) -> None:
        self.run, compared = run, run.config["compare"]
        self._policies = {name: build("policy", each["policy"]) for name, each in compared.items()}
        self._tuned = run.parts["recognition"]
        self._inputs, self._translates = self._tuned.inputs.test, self._tuned.inputs.translates
        self._hears, self._lang = self._inputs.form != "text", run.model.lang
        self._target, tokenizer = (
            run.model.other(self._lang),
            run.pipeline.tokenizer_for(self._lang),
        )
        self._test = Direction(self._inputs, self._lang, self._target, run.seed, tokenizer)

    def measure(self) -> Findings:
        run, test, conditions = self.run, self._test, self._conditions()
        outputs = self._play(conditions, self._inputs, self._translates)
        typed = outputs
        if self._translates and self._hears:
            typed = self._play(conditions, self._inputs.as_text(), True)
        run.time(self._replay(self._inputs, run.condition(), self._translates))

        dev = self._tuned.inputs.dev
        run.data = {"train": run.trainer.final.dialogs, "dev": dev.dialogs}
        run.data["test"] = self._inputs.dialogs
        dev_wer = self._tuned.dev_wer if self._hears else 0.0
        dev_bleu = run.parts["reranking"].dev_bleu.get(self._target)
        snr, tuned = run.config.get("snr"), {n: conditions[n] for n in ("baseline", "adapted")}
        quality = {key: test.measures[key] for key in QUALITY if self._translates}
        metrics: dict[str, Any] = {
            **self._scores(outputs, typed),
            "parts": self._parts(conditions, outputs),
            "weights": {name: _weights(condition) for name, condition in tuned.items()},
            "used": {name: _used(condition.recognition) for name, condition in tuned.items()},
            "dev": {"wer": dev_wer, "bleu": dev_bleu},
            "lists": self._inputs.form == "lists",
            "noise": None if snr is None else {"kind": run.config["noise"], "snr": snr},
            "synthetic_voices": {"dev": _voices(dev), "test": _voices(self._inputs)},
            "languages": [self._lang, self._target],
            "dialogs": {part: len(each) for part, each in run.data.items()},
            "turns": len(test.turns),
            "sacrebleu": signatures(quality) or None,
        }
        final = outputs["adapted"]
        estimates = [test.estimate("wer", final.transcripts, "wer")] if self._hears else []
        estimates += [test.estimate(key, final.translations, key) for key in quality]
        quoting = [examples.transcripts(test, outputs["none"], final)] if self._hears else []
        if self._translates:
            titles = "Translations, before and after", "Refused"
            quoting += examples.translations(test, outputs["none"], final, titles)
        background = run.trainer.baseline(run.trainer.final)
        return Findings(
            "Speech translation" if self._translates else "Speech recognition",
            conclusion(metrics),
            notes(metrics, run.is_demo),
            sections(metrics, quoting, run.items, background, run.model, run.corpus.test),
            metrics,
            dev_wer if self._hears else dev_bleu and -dev_bleu,
            lambda: estimates,
        )

    def _conditions(self) -> dict[str, Condition]:
        run, trainer, tuned = self.run, self.run.trainer, self._tuned
        background = run.baseline_lms(trainer.final)
        none = Condition(background, AsrSettings(scale=tuned.scale if self._hears else None))
        baseline, adapted = replace(none), Condition(run.model.lms, none.recognition)
        if self._hears:
            baseline.recognition = last(tuned.baseline_steps)
            adapted.recognition = last(tuned.adapted_steps)
        if self._translates:
            baseline.rerankers, _ = run.parts["reranking"].tuned(run.baseline_lms(trainer.tuning))
            adapted.rerankers = run.model.rerankers
        others = {
            name: replace(
                baseline, lms=trainer.fit(policy, trainer.tune(policy), trainer.final).lms
            )
            for name, policy in self._policies.items()
        }
        return {"none": none, "baseline": baseline, **others, "adapted": adapted}

    def _replay(self, inputs: Inputs, model: Model, translates: bool) -> Replay:
        return Replay.of(inputs, model.engines) if translates else transcribing(inputs, model)

    def _play(
        self, conditions: dict[str, Condition], inputs: Inputs, translates: bool
    ) -> dict[str, Outputs]:
        """Play each condition, and if asked for, "cheating", which builds on "adapted"."""

        def play(name: str) -> dict[str, Outputs]:
            condition = conditions[name]
            model = self.run.condition(dialog_lms=condition.lms, rerankers=condition.rerankers)
            model = hearing(model, inputs, condition.recognition)
            replay = self._replay(inputs, model, translates)
            outputs = {name: replay.play(model, "Testing")}
            if name == "adapted" and self.run.config["cheating"]:
                outputs["cheating"] = replay.play(model, "Testing", outputs[name])
            return {name: each[self._lang] for name, each in outputs.items()}

        # The two that cost most go to different workers. Engines cache their output as they go.
        names = sorted(conditions, key=lambda name: (name != "adapted", name != "baseline"))
        needs_engines = translates or inputs.form != "lists"
        played = map(play, names) if needs_engines else parallel_map(play, names, "Testing")
        found = {name: output for each in played for name, output in each.items()}
        if translates and _got_no_list(first := found[names[0]]):
            problem = first.withheld[0].problem
            raise DragomanError(f"The translator has no list for any turn. {problem}")
        return {name: found[name] for name in [*conditions, "cheating"] if name in found}

    def _scores(self, outputs: dict[str, Outputs], typed: dict[str, Outputs]) -> dict[str, Any]:
        test, gain = self._test, {}
        transcripts = {name: each.transcripts for name, each in outputs.items()}
        scores = test.scores(["wer"], transcripts, "baseline")
        if self._hears:
            gain["wer"] = test.gain("wer", transcripts["adapted"], transcripts["none"])
        if not self._translates:
            conditions = {name: each | dict.fromkeys(QUALITY) for name, each in scores.items()}
            return {"conditions": conditions, "from_text": {}, "gain": gain}
        before, after = outputs["none"], outputs["adapted"]
        gain["bleu"] = test.gain("bleu", after.translations, before.translations)
        conditions = {name: scores[name] | each for name, each in self._quality(outputs).items()}
        return {"conditions": conditions, "from_text": self._quality(typed), "gain": gain}

    def _quality(self, outputs: dict[str, Outputs]) -> dict[str, dict[str, Any]]:
        translations = {name: each.translations for name, each in outputs.items()}
        scores = self._test.scores(QUALITY, translations, "baseline")
        return {n: scores[n] | {"refused": share_withheld(t)} for n, t in translations.items()}

    def _parts(self, conditions: dict[str, Condition], outputs: dict[str, Outputs]) -> Any:
        """Score recognition as each part is added. No condition is played twice."""
        if not (self._hears and self.run.config["ablation"]):
            return {}
        steps = {"recogniser": conditions["none"]}
        for name, tuned in (
            ("baseline", self._tuned.baseline_steps),
            ("adapted", self._tuned.adapted_steps),
        ):
            steps |= {step: replace(conditions[name], recognition=s) for step, s in tuned.items()}
        known = {
            step: outputs[name]
            for step, ours in steps.items()
            for name, theirs in conditions.items()
            if ours.lms is theirs.lms and ours.recognition is theirs.recognition
        }
        new = {step: condition for step, condition in steps.items() if step not in known}
        known |= self._play(new, self._inputs, False)
        return self._test.steps({step: known[step].transcripts for step in steps})


def _got_no_list(outputs: Outputs) -> bool:
    refusals = outputs.withheld
    return bool(refusals) and not any([*outputs.translations, *(r.draft for r in refusals)])


def _voices(inputs: Inputs) -> list[str]:
    return list(inputs.recordings.voices) if inputs.recordings else []


def _weights(condition: Condition) -> dict[str, Any]:
    translation = asdict(OFF)
    for reranker in condition.rerankers.values():
        translation |= reranker.weights
    return {"recognition": condition.recognition.all_weights, "translation": translation}


def _used(settings: AsrSettings) -> dict[str, bool]:
    return {
        "lm": settings.uses_lm,
        "rescorer": settings.rescorer is not None,
        "hints": settings.hints,
    }
