"""From unlabelled dialogs to language models that adapt at every turn."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from dragoman.corpus import Source, load_dialogs, uses_demo
from dragoman.evaluation.by_turn import by_turn
from dragoman.evaluation.perplexity import Scores, score_dialogs
from dragoman.evaluation.subdomains import convergence, quality
from dragoman.experiments.result import Result, signature
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.interfaces import Ablatable
from dragoman.model import Model
from dragoman.registry import build
from dragoman.report.dialog_lm import notes, sections
from dragoman.report.items import Items
from dragoman.training import Fold


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline = dialog_pipeline(config)
    policy = build("policy", config["policy"])
    variants = {name: config | changes for name, changes in config["compare"].items()}
    others = {
        name: (dialog_pipeline(c), build("policy", c["policy"])) for name, c in variants.items()
    }
    corpus = load_dialogs(config, sources)
    trainer = Trainer(config, corpus, pipeline)

    settings = trainer.tune(policy)
    model = tuned = trainer.fit(policy, settings, trainer.tuning)
    dev = score_dialogs(tuned, corpus.dev, "Scoring dev")[model.lang].perplexity
    if trainer.final is not trainer.tuning:
        model = trainer.fit(policy, settings, trainer.final)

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
        test = Fold(trainer.final.sides[model.lang], corpus.test)
        languages[model.lang]["ablation"] = _ablation(policy, settings[model.lang], test, baseline)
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
        model=model,
        score=math.nan if dev is None else dev,
        metrics=metrics,
        estimates=partial(adapted.estimates, baseline, corpus.test, model.lang),
        clusters=trainer.assignments(),
    )


def _language(scores: dict[str, Scores], seed: int) -> dict[str, Any]:
    baseline = scores["baseline"]

    def summaries(mask: Any) -> dict[str, Any]:
        return {n: s.where(mask).summary(baseline.where(mask), seed) for n, s in scores.items()}

    result: dict[str, Any] = {"conditions": summaries(slice(None))}
    if not baseline.turns["spoken"].all():
        result["spoken"] = summaries(baseline.turns["spoken"])
    result["by_turn"] = by_turn(scores["adapted"], baseline, seed)
    return result


def _ablation(policy: Ablatable, settings: Any, test: Fold, baseline: Scores) -> dict[str, Any]:
    if not (variants := policy.ablate(test, settings)):
        return {}
    sentences = (step.sentence for steps in test.dialogs for step in steps)
    words = np.concatenate([sentence[1:] for sentence in sentences if sentence is not None])
    size, seed = len(test.training.text.vocabulary), test.training.whole.pipeline.seed
    return {
        name: baseline.rescored(p, words, size).summary(baseline, seed)
        for name, p in variants.items()
    }
