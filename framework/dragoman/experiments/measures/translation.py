"""Measures translation from text in both directions, as each component is added or left out."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from operator import methodcaller
from statistics import fmean
from typing import Any

from dragoman.data import Dialog
from dragoman.evaluation.direction import Direction, share_withheld
from dragoman.evaluation.measures import signatures
from dragoman.evaluation.outcomes import outcomes, tally, worst_first
from dragoman.evaluation.replay import Outputs, Replay
from dragoman.experiments.components.translation import (
    NO_PHRASEBOOKS,
    first_dialogs,
    in_both_directions,
)
from dragoman.experiments.run import DialogRun, Findings, Part
from dragoman.report import examples
from dragoman.report.interpreter import notes, sections
from dragoman.report.outcomes import FILE, as_workbook, opening, worst_turns
from dragoman.runtime.model import Model

KEYS = "bleu", "chrf"
MAX_UNSCORED = 50  # test turns, and the rest of their last dialog

ByLanguage = dict[str, Outputs]


def untested(run: DialogRun) -> dict[str, Any]:
    """Leave the phrasebooks out, if the test dialogs are from the training file, as they are."""
    return NO_PHRASEBOOKS if run.corpus.test_is_held_out else {}


def _worth_testing(dialogs: list[Dialog]) -> list[Dialog]:
    """Give the test dialogs. With no references, a few are enough for a person to read."""
    if any(turn.translation for dialog in dialogs for turn in dialog.turns):
        return dialogs
    return first_dialogs(dialogs, MAX_UNSCORED)


class TranslationConditions(Part):
    needs = ("reranking",)

    def __init__(self, run: DialogRun) -> None:
        self.run, languages = run, run.model.languages
        self._inputs = in_both_directions(_worth_testing(run.corpus.test), languages)
        self._directions = [
            Direction(self._inputs, source, target, run.seed)
            for source, target in (languages, languages[::-1])
        ]
        # The translator is tried in each direction, so that it fails now if at all.
        engines = run.condition().engines
        for test in self._directions if engines.of("translator") else ():
            engines.first("translator", methodcaller("nbest", ["OK."], test.source, test.target, 1))

    def measure(self) -> Findings:
        run, directions = self.run, self._directions
        compared, ablated = self._play_conditions()
        before, after = compared["alone"], compared["adapted"]
        engines = run.condition().engines
        run.time(Replay.of(self._inputs, engines), **untested(run))
        turns = worst_first(
            outcome
            for test in directions
            for outcome in outcomes(test, before[test.source], after[test.source], engines.verifier)
        )
        run.extras[FILE] = partial(as_workbook, turns)
        corpus, dev_bleu = run.corpus, run.parts["reranking"].dev_bleu
        parts = {"train": corpus.train, "dev": corpus.dev, "test": corpus.test}
        files = {"memory": getattr(run.parts.get("memory"), "units", ())}
        files["glossary"] = run.model.session().terms
        run.data = parts | {name: items for name, items in files.items() if items}
        rerankers = run.model.rerankers
        metrics: dict[str, Any] = {
            "directions": {d.name: _scores(d, compared) for d in directions},
            "gain": {d.name: _gain(d, "bleu", after, before) for d in directions},
            "ablation": {d.name: _costs(d, after, ablated) for d in directions},
            "weights": {
                d.name: getattr(rerankers.get(d.target), "weights", {}) for d in directions
            },
            "dev": {d.name: {"bleu": dev_bleu.get(d.target)} for d in directions},
            "translator": engines.resolved()["dialog_lm"]["translator"],
            "dialogs": {part: len(dialogs) for part, dialogs in parts.items()},
            "turns": {d.name: len(d.turns) for d in directions},
            "tested": tally(turns, _worth_testing(corpus.test), corpus.train),
            "sacrebleu": {
                d.name: signatures({key: d.measures[key] for key in KEYS if d.measures})
                for d in directions
            },
        }
        shown = []
        for test in directions:
            titles = f"Before and after, {test.name}", f"Refused, {test.name}"
            shown += examples.translations(test, before[test.source], after[test.source], titles)
        return Findings(
            "Two-way translation",
            opening(metrics, turns),
            notes(metrics, corpus, run.is_demo),
            [worst_turns(turns), *sections(metrics, shown, run.items)],
            metrics,
            fmean(dev_bleu.values()) if dev_bleu else None,
            lambda: [
                d.estimate(key, after[d.source].translations, f"{key}_{d.name}")
                for d in directions
                for key in KEYS
                if d.measures
            ],
        )

    def _play_conditions(self) -> tuple[dict[str, ByLanguage], dict[str, ByLanguage]]:
        """Play the model with each part added in turn, and the whole without each part."""
        run, trainer, whole = self.run, self.run.trainer, untested(self.run)

        def play(name: str, model: Model, *without: str) -> ByLanguage:
            return Replay.of(self._inputs, model.engines, *without).play(model, f"Testing: {name}")

        nothing: dict[str, Any] = NO_PHRASEBOOKS | {
            "memory": None,
            "glossary": None,
            "rerankers": {},
        }
        added = {"alone": play("alone", run.condition(learned=False, **nothing))}
        ablated = {}
        if run.config["ablation"] and any(test.measures for test in self._directions):
            rerankers, _ = run.parts["reranking"].tuned(run.baseline_lms(trainer.tuning))
            unadapted: dict[str, Any] = {"rerankers": rerankers}
            unadapted["dialog_lms"] = run.baseline_lms(trainer.final)
            model = run.condition(memory=None, **NO_PHRASEBOOKS)
            added["finetuned"] = play("fine-tuning", model, "rerank")
            added["memory"] = play("memory", run.condition(**NO_PHRASEBOOKS), "rerank")
            added["reranked"] = play("reranking", run.condition(**NO_PHRASEBOOKS, **unadapted))
            if "translator" in run.model.fitted.get("dialog_lm", {}):
                # Reranking was tuned for the fine-tuned translator, and so goes with it.
                model = run.condition(learned=False, rerankers={}, **whole)
                ablated["finetuning"] = play("no fine-tuning", model)
            ablated["memory"] = play("no memory", run.condition(memory=None, **whole))
            ablated["reranking"] = play("no reranking", run.condition(**whole), "rerank")
            ablated["dialog"] = play("no dialog", run.condition(**unadapted, **whole))
        added["adapted"] = play("adapted", run.condition(**whole))
        return added, ablated


def _gain(test: Direction, key: str, ours: ByLanguage, theirs: ByLanguage) -> Any:
    return test.gain(key, ours[test.source].translations, theirs[test.source].translations)


def _scores(test: Direction, outputs: dict[str, ByLanguage]) -> dict[str, dict[str, Any]]:
    """Score each condition. Its p is against the first, and its gain over the one before."""
    translations = {name: each[test.source].translations for name, each in outputs.items()}
    scores = test.scores(KEYS, translations, "alone")
    for name, texts in translations.items():
        scores[name]["refused"] = share_withheld(texts)
    for before, after in pairwise(outputs):
        for key in KEYS:
            if gain := _gain(test, key, outputs[after], outputs[before]):
                scores[after][f"{key}_gain"] = gain["change"]
                scores[after][f"{key}_gain_interval"] = gain["interval"]
    return scores


def _costs(test: Direction, whole: ByLanguage, lesser: dict[str, ByLanguage]) -> dict[str, Any]:
    """Give each lesser variant's BLEU, and how far that is below the whole's."""
    return {
        name: {
            "bleu": test.measures["bleu"].overall(outputs[test.source].translations),
            "cost": gain["change"],
            "cost_interval": gain["interval"],
        }
        for name, outputs in lesser.items()
        if (gain := _gain(test, "bleu", whole, outputs))
    }
