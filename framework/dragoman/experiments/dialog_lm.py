"""From unlabelled dialogs to language models that adapt at every turn."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.arpa.background import Background
from dragoman.choose_k import choose_k
from dragoman.corpus import Corpus, Source, load_dialogs, uses_demo
from dragoman.errors import unknown
from dragoman.evaluation.perplexity import Scores, score_dialogs
from dragoman.evaluation.subdomains import convergence, quality, top_terms
from dragoman.experiments.result import Result, signature
from dragoman.interfaces import Ablatable, Adapter, Policy
from dragoman.live import Unadapted
from dragoman.model import DialogLMs, Model
from dragoman.pipeline import Pipeline, refuse
from dragoman.progress import track
from dragoman.registry import build
from dragoman.report.dialog_lm import notes, sections
from dragoman.roles import Roles
from dragoman.subdomains import dialog_vectors, turn_texts
from dragoman.training import Fold, TrainingSet, make_folds, tune_blend

POSITIONS = (0, 1, 2, 4, 8, 16, 32)  # where each group of turns starts, counting from 0


class Trainer:
    """Tunes a policy on the folds, and then fits it to all that may be trained on."""

    def __init__(self, config: dict[str, Any], corpus: Corpus, pipeline: Pipeline) -> None:
        self.config = config
        first = config["lang"] or corpus.languages[0]
        self.languages = sorted(corpus.languages, key=lambda lang: lang != first)
        clustered = config["cluster_lang"] or corpus.languages[0]
        for lang in (first, clustered):
            if lang not in corpus.languages:
                raise unknown("language", lang, corpus.languages)
        pipeline.check_size(len(corpus.given), config["k"], "dialogs")
        languages = sorted(corpus.languages, key=lambda lang: lang != clustered)
        roles = Roles.fit(corpus.train)
        given = {}
        if config["background"]:
            texts = (text for each in turn_texts(corpus.train, first, languages) for text in each)
            tokens = (token for text in texts for token in pipeline.tokenizer(text))
            given[first] = Background.read(Path(str(config["background"])).expanduser(), tokens)
        self.tuning = self.final = TrainingSet(corpus.train, languages, pipeline, roles, given)
        if corpus.dev_is_held_out and corpus.dev:
            self.final = TrainingSet(corpus.train + corpus.dev, languages, pipeline, roles, given)
        self.folds = make_folds(self.tuning, corpus.dev)
        wholes = self.final, self.tuning, *(f.training.whole for f in self.folds[clustered])
        if given:
            blend = tune_blend(self.folds[first])
            for whole in wholes:
                whole.blend = blend
        k = choose_k(self.folds[clustered]) if config["k"] == "auto" else config["k"]
        for whole in wholes:
            whole.k = k

    def tune(self, policy: Policy) -> dict[str, Any]:
        return {lang: policy.tune(self.folds[lang]) for lang in track(self.folds, "Tuning")}

    def fit(self, policy: Policy, settings: dict[str, Any], whole: TrainingSet) -> Model:
        sides = track(whole.sides.items(), "Training")
        return self.model(whole, {lang: policy.fit(side, settings[lang]) for lang, side in sides})

    def model(self, whole: TrainingSet, adapters: dict[str, Adapter]) -> Model:
        found = whole.subdomains()
        backgrounds = {lang: side.baseline for lang, side in whole.sides.items()}
        banks = {lang: side.subdomain_bank() for lang, side in whole.sides.items()}
        lms = DialogLMs(whole.lexicon, adapters, found.prior, top_terms(found), backgrounds, banks)
        return Model(self.languages, {"dialog_lm": self.config | {"out": None}}, lms)

    def baseline(self) -> Model:
        sides = self.final.sides
        return self.model(self.final, {lang: Unadapted(s.baseline) for lang, s in sides.items()})


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    if build("featurizer", config["featurizer"]).gives != "vectors":
        raise refuse("Dialogs need vectors", "featurizer", lambda cls: cls.gives == "vectors")
    pipeline = Pipeline.of(config)
    policy = build("policy", config["policy"])
    variants = {name: config | changes for name, changes in config["compare"].items()}
    others = {name: (Pipeline.of(c), build("policy", c["policy"])) for name, c in variants.items()}
    corpus = load_dialogs(config, sources)
    trainer = Trainer(config, corpus, pipeline)

    settings = trainer.tune(policy)
    model = tuned = trainer.fit(policy, settings, trainer.tuning)
    dev = score_dialogs(tuned, corpus.dev, "Scoring dev")[model.lang].perplexity
    if trainer.final is not trainer.tuning:
        model = trainer.fit(policy, settings, trainer.final)

    models = {"baseline": trainer.baseline()}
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
    if config["ablation"] and isinstance(policy, Ablatable):
        test = Fold(trainer.final.sides[model.lang], corpus.test)
        baseline = scores["baseline"][model.lang]
        languages[model.lang]["ablation"] = _ablation(policy, settings[model.lang], test, baseline)
    found = trainer.final.subdomains()
    parts = {"train": trainer.final.dialogs, "dev": corpus.dev, "test": corpus.test}
    digests = [given.digest for given in trainer.final.given.values()]
    metrics = {
        "conditions": languages[model.lang]["conditions"],
        "languages": languages,
        "clustering": quality(found),
        "convergence": convergence(model, found.centroids[found.lang].directions.T, corpus.test),
        "dev": {"perplexity": dev},
        "dialogs": {part: len(dialogs) for part, dialogs in parts.items()},
        "signature": signature(config, {**parts, "background": digests} if digests else parts),
    }
    return Result(
        model,
        math.nan if dev is None else dev,
        metrics,
        _assignments(corpus, trainer.final),
        "Dialog LM adaptation",
        notes(metrics, uses_demo(config, sources)),
        sections(metrics),
    )


def _language(scores: dict[str, Scores], seed: int) -> dict[str, Any]:
    baseline = scores["baseline"]

    def summaries(mask: Any) -> dict[str, Any]:
        return {n: s.where(mask).summary(baseline.where(mask), seed) for n, s in scores.items()}

    result: dict[str, Any] = {"conditions": summaries(slice(None))}
    if not baseline.turns["spoken"].all():
        result["spoken"] = summaries(baseline.turns["spoken"])
    group = np.searchsorted(POSITIONS, baseline.turns["position"], side="right") - 1
    result["by_turn"] = [
        {"from_turn": POSITIONS[g] + 1}
        | scores["adapted"].where(group == g).summary(baseline.where(group == g), seed)
        for g in np.unique(group)
    ]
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


def _assignments(corpus: Corpus, whole: TrainingSet) -> list[dict[str, Any]]:
    """A cluster for every dialog of the training file: its own, or else the nearest."""
    found = whole.subdomains()
    placed = np.diff(found.memberships.indptr) > 0
    row_of = {id(dialog): row for row, dialog in enumerate(whole.dialogs)}
    rows = [row_of.get(id(dialog)) for dialog in corpus.given]
    outside = [
        d for d, row in zip(corpus.given, rows, strict=True) if row is None or not placed[row]
    ]
    texts = turn_texts(outside, found.lang, whole.languages)
    vectors = dialog_vectors(found.features[found.lang].encoder, texts)
    # The prior breaks ties, so that a dialog with no terms goes to the largest cluster.
    logits = found.centroids[found.lang].logits(vectors) + 1e-6 * found.prior
    nearest = dict(zip(map(id, outside), logits.argmax(axis=1), strict=True))
    own = found.memberships.argmax(axis=1)
    return [
        {
            "id": dialog.id,
            "cluster": int(nearest[id(dialog)] if id(dialog) in nearest else own[row]),
            "outlier": row is not None and not placed[row],
        }
        for dialog, row in zip(corpus.given, rows, strict=True)
    ]
