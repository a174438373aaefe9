"""The `dialog_lm` experiment: trains LMs that adapt at every turn, and measures perplexity."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dragoman.adaptation.training import HeldOutFold
from dragoman.corpus.dialogs import Source, load_dialogs, uses_demo
from dragoman.corpus.summary import announce
from dragoman.evaluation.by_turn import by_turn
from dragoman.evaluation.perplexity import Scores, score_dialogs
from dragoman.evaluation.subdomains import convergence, quality
from dragoman.experiments.engines import fit_engines
from dragoman.experiments.result import Result, signature
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.interfaces import Ablatable, Policy, ScoresHeldOut
from dragoman.registry import build
from dragoman.report.dialog_lm import conclusion, notes, sections
from dragoman.report.items import Items
from dragoman.runtime.model import Model


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline = dialog_pipeline(config)
    policy = build("policy", config["policy"])
    variants = {name: config | changes for name, changes in config["compare"].items()}
    others = {
        name: (dialog_pipeline(c), build("policy", c["policy"])) for name, c in variants.items()
    }
    corpus = load_dialogs(config, sources)
    announce(corpus.summary)
    trainer = Trainer(config, corpus, pipeline)
    fitted = fit_engines(config, corpus.train, corpus.dev, corpus.languages, earlier)

    settings = trainer.tune(policy)
    model = trainer.fit(policy, settings, trainer.final)
    dev = _dev_perplexity(trainer, policy, settings, model) if corpus.dev else None

    models = {"baseline": trainer.baseline(trainer.final)}
    for name, (stages, other) in others.items():
        its = (
            trainer
            if stages == pipeline
            else Trainer(config | {"k": trainer.final.k}, corpus, stages)
        )
        models[name] = its.fit(other, its.tune(other), its.final)
    models["adapted"] = model
    scores = {name: score_dialogs(m, corpus.test, f"Scoring {name}") for name, m in models.items()}
    if config["cheating"]:
        scores["cheating"] = score_dialogs(model, corpus.test, "Scoring cheating", cheat=True)

    languages = {
        lang: _language({name: each[lang] for name, each in scores.items()}, config["seed"])
        for lang in model.languages
    }
    baseline, adapted = (scores[name][model.lang] for name in ("baseline", "adapted"))
    if config["ablation"] and isinstance(policy, Ablatable):
        test = HeldOutFold(trainer.final.sides[model.lang], corpus.test)
        variants = policy.ablate(test, settings[model.lang]) or {}
        languages[model.lang]["ablation"] = {
            name: _ablated(
                baseline.rescored(probabilities, test), baseline, adapted, config["seed"]
            )
            for name, probabilities in variants.items()
        }
    found = trainer.final.subdomains()
    parts = {"train": trainer.final.dialogs, "dev": corpus.dev, "test": corpus.test}
    digests = [given.digest for given in trainer.final.given.values()]
    metrics: dict[str, Any] = {
        "conditions": languages[model.lang]["conditions"],
        "languages": languages,
        "clustering": quality(found),
        "convergence": convergence(model, found.centroids[found.lang].directions.T, corpus.test),
        "dev": {"perplexity": dev},
        "dialogs": {part: len(dialogs) for part, dialogs in parts.items()},
        "signature": signature(config, {**parts, "background": digests} if digests else parts),
    }
    items = Items.of_dialogs(trainer.final, model.lms.terms)
    return Result(
        "Dialog LM adaptation",
        notes(metrics, uses_demo(config, sources)),
        sections(metrics, items, models["baseline"], model, corpus.test),
        metrics["signature"],
        conclusion=conclusion(metrics),
        corpus=corpus.summary,
        model=replace(model, fitted={"dialog_lm": fitted}),
        score=math.nan if dev is None else dev,
        metrics=metrics,
        estimates=partial(adapted.estimates, baseline, corpus.test, model.lang),
        clusters=trainer.assignments(),
    )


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
