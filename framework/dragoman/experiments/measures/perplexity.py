"""Measures the dialog LMs' perplexity, against the background's."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from dragoman.adaptation.training import HeldOutFold
from dragoman.evaluation.by_turn import by_turn
from dragoman.evaluation.perplexity import Scores, score_dialogs
from dragoman.evaluation.subdomains import convergence, quality
from dragoman.experiments.run import DialogRun, Findings, Part
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.interfaces import Ablatable, Policy, ScoresHeldOut
from dragoman.registry import build
from dragoman.report.dialog_lm import conclusion, notes, sections
from dragoman.runtime.model import Model


class Perplexity(Part):
    def __init__(self, run: DialogRun) -> None:
        self.run = run
        configs = {name: run.config | changes for name, changes in run.config["compare"].items()}
        self._compared = {
            name: (dialog_pipeline(config), build("policy", config["policy"]))
            for name, config in configs.items()
        }

    def measure(self) -> Findings:
        run, trainer, corpus = self.run, self.run.trainer, self.run.corpus
        models = self._conditions()
        model, lang = models["adapted"], trainer.languages[0]
        dev = _dev_perplexity(trainer, run.policy, run.settings, model) if corpus.dev else None
        scores = {
            name: score_dialogs(m, corpus.test, f"Scoring {name}") for name, m in models.items()
        }
        if run.config.get("cheating"):
            scores["cheating"] = score_dialogs(model, corpus.test, "Scoring cheating", cheat=True)
        languages = {
            each: _language({name: found[each] for name, found in scores.items()}, run.seed)
            for each in trainer.languages
        }
        baseline, adapted = scores["baseline"][lang], scores["adapted"][lang]
        if run.config["ablation"] and isinstance(run.policy, Ablatable):
            test = HeldOutFold(trainer.final.sides[lang], corpus.test)
            variants = run.policy.ablate(test, run.settings[lang]) or {}
            languages[lang]["ablation"] = {
                name: _ablated(baseline.rescored(probabilities, test), baseline, adapted, run.seed)
                for name, probabilities in variants.items()
            }
        found = trainer.final.subdomains()
        parts = {"train": trainer.final.dialogs, "dev": corpus.dev, "test": corpus.test}
        digests = [given.digest for given in trainer.final.given.values()]
        run.data = run.data or ({**parts, "background": digests} if digests else {**parts})
        metrics: dict[str, Any] = {
            "conditions": languages[lang]["conditions"],
            "languages": languages,
            "clustering": quality(found),
            "convergence": convergence(
                model, found.centroids[found.lang].directions.T, corpus.test
            ),
            "dev": {"perplexity": dev},
            "dialogs": {part: len(dialogs) for part, dialogs in parts.items()},
        }
        return Findings(
            "Dialog LM adaptation",
            conclusion(metrics),
            notes(metrics, run.is_demo),
            sections(metrics, run.items, models["baseline"], model, corpus.test),
            metrics,
            dev,
            partial(adapted.estimates, baseline, corpus.test, lang),
        )

    def _conditions(self) -> dict[str, Model]:
        run, trainer = self.run, self.run.trainer
        models = {"baseline": trainer.baseline(trainer.final)}
        for name, (pipeline, policy) in self._compared.items():
            own = trainer
            if pipeline != run.pipeline:
                own = Trainer(run.config | {"k": trainer.final.k}, run.corpus, pipeline)
            models[name] = own.fit(policy, own.tune(policy), own.final)
        # The LMs alone: a glossary's words would give it other tokens than the baseline.
        return models | {"adapted": Model(trainer.languages, run.model.configs, run.model.lms)}


def _dev_perplexity(
    trainer: Trainer, policy: Policy, settings: dict[str, Any], model: Model
) -> float | None:
    """Return the perplexity of the dev dialogs, under LMs that were not trained on them."""
    lang, fold = model.lang, trainer.folds[model.lang][0]
    if fold.held_out is not trainer.corpus.dev:  # the fold starts with them
        fold = HeldOutFold(fold.training, trainer.corpus.dev)
    if isinstance(policy, ScoresHeldOut) and settings[lang] is not None and len(fold.query):
        probabilities = policy.held_out_probabilities(settings[lang])[: len(fold.query)]
        return float(np.exp(-np.log(probabilities[fold.known]).mean()))
    if trainer.final is not trainer.tuning:
        model = trainer.fit(policy, settings, trainer.tuning)
    return score_dialogs(model, fold.held_out, "Scoring dev")[lang].perplexity


def _language(scores: dict[str, Scores], seed: int) -> dict[str, Any]:
    baseline = scores["baseline"]

    def summaries(mask: Any) -> dict[str, Any]:
        return {n: s.where(mask).summary(baseline.where(mask), seed) for n, s in scores.items()}

    result: dict[str, Any] = {"conditions": summaries(slice(None))}
    if not baseline.turns["spoken"].all():
        result["spoken"] = summaries(baseline.turns["spoken"])
    result["by_turn"] = by_turn(scores["adapted"], baseline, seed)
    return result


def _ablated(variant: Scores, baseline: Scores, whole: Scores, seed: int) -> dict[str, Any]:
    """Compare a lesser variant with the baseline, and give its cost against the whole policy."""
    cost = variant.summary(whole, seed)
    costs = {"cost": cost.get("change"), "cost_interval": cost.get("interval")}
    return variant.summary(baseline, seed) | costs
