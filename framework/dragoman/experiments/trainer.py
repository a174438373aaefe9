"""Trains the dialog LMs of any experiment that needs them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from dragoman.arpa.background import Background
from dragoman.arrays import strongest
from dragoman.choose_k import choose_k
from dragoman.corpus import Corpus
from dragoman.errors import unknown
from dragoman.evaluation.subdomains import top_terms
from dragoman.interfaces import Adapter, Policy
from dragoman.live import Unadapted
from dragoman.model import DialogLMs, Model
from dragoman.pipeline import Pipeline, refuse
from dragoman.progress import track
from dragoman.registry import build
from dragoman.roles import Roles
from dragoman.subdomains import dialog_vectors, turn_texts
from dragoman.training import TrainingSet, make_folds, tune_blend


def dialog_pipeline(config: dict[str, Any]) -> Pipeline:
    if build("featurizer", config["featurizer"]).gives != "vectors":
        raise refuse("Dialogs need vectors", "featurizer", lambda cls: cls.gives == "vectors")
    return Pipeline.of(config)


class Trainer:
    """Tunes a policy on the folds, and then fits it to all that may be trained on."""

    def __init__(self, config: dict[str, Any], corpus: Corpus, pipeline: Pipeline) -> None:
        self.config, self.corpus = config, corpus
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
        adapters = {lang: policy.fit(side, settings[lang]) for lang, side in sides}
        found = whole.subdomains()
        backgrounds = {lang: side.baseline for lang, side in whole.sides.items()}
        banks = {lang: side.subdomain_bank() for lang, side in whole.sides.items()}
        terms, counts = top_terms(found), whole.word_counts
        lms = DialogLMs(whole.lexicon, adapters, found.prior, terms, backgrounds, banks, counts)
        return Model(self.languages, {"dialog_lm": self.config | {"out": None}}, lms)

    def baseline(self, whole: TrainingSet) -> Model:
        """It has one sub-domain and no config, so that runs which differ in those can share it."""
        lms = {lang: side.baseline for lang, side in whole.sides.items()}
        adapters: dict[str, Adapter] = {lang: Unadapted(lm) for lang, lm in lms.items()}
        halves = DialogLMs(whole.lexicon, adapters, np.ones(1), [[]], lms, lms)
        return Model(self.languages, {}, halves)

    def assignments(self) -> list[dict[str, Any]]:
        """A cluster for every dialog of the training file: its own, or else the nearest."""
        corpus, whole = self.corpus, self.final
        found = whole.subdomains()
        own = strongest(found.memberships)
        placed = own >= 0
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
        return [
            {
                "id": dialog.id,
                "cluster": int(nearest[id(dialog)] if id(dialog) in nearest else own[row]),
                "outlier": row is not None and not placed[row],
            }
            for dialog, row in zip(corpus.given, rows, strict=True)
        ]
