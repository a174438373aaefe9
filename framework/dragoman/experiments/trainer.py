"""Trains the dialog LMs of any experiment that needs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain
from operator import call
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.adaptation.choose_k import choose_k
from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.adaptation.keywords import keywords
from dragoman.adaptation.phrases import phrases
from dragoman.adaptation.subdomains import dialog_vectors, turn_texts
from dragoman.adaptation.training import (
    HeldOutFold,
    TrainingSet,
    cross_validation_blocks,
    tune_background_weights,
)
from dragoman.arpa.background import Background
from dragoman.arrays import hard_labels
from dragoman.clustering.pipeline import Pipeline, incompatible
from dragoman.corpus.dialogs import MAX_HELD_OUT, Corpus, split
from dragoman.data import Dialog
from dragoman.errors import unknown
from dragoman.evaluation.subdomains import top_terms
from dragoman.interfaces import Adapter, Policy
from dragoman.live import Unadapted
from dragoman.live.roles import Roles
from dragoman.parallel import parallel_map
from dragoman.progress import track
from dragoman.registry import build
from dragoman.runtime.model import Model


def dialog_pipeline(config: dict[str, Any]) -> Pipeline:
    if build("featurizer", config["featurizer"]).gives != "vectors":
        raise incompatible("Dialogs need vectors", "featurizer", lambda cls: cls.gives == "vectors")
    return Pipeline.of(config)


class Trainer:
    """Tunes a policy on the folds, and fits it to a training set.

    `tuning` lacks the dev dialogs. `final` has them back, if they came from the training file.
    """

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
            tokens = (token for text in texts for token in pipeline.tokenizer_for(first)(text))
            given[first] = Background.read(Path(str(config["background"])).expanduser(), tokens)
        training_set = self._training_set = partial(
            TrainingSet, languages=languages, pipeline=pipeline, roles=roles, given=given
        )
        train, dev = corpus.train, corpus.dev
        blocks = cross_validation_blocks(train, dev, pipeline.seed)
        if corpus.dev_is_held_out and len(blocks) == 1 and len(blocks[0]) > MAX_HELD_OUT:
            # So few dev dialogs are not worth a training of their own, and join the one fold.
            train, more = split(train, blocks.pop())
            dev = dev + more
        self.tuning = self.final = training_set(train)
        if corpus.dev_is_held_out and corpus.dev:
            self.final = training_set(corpus.train + corpus.dev)
        pairs = [(self.tuning, dev)] if dev else []
        pairs += [(training_set(rest), held) for rest, held in (split(train, b) for b in blocks)]
        self.folds = {
            lang: [HeldOutFold(whole.sides[lang], held) for whole, held in pairs]
            for lang in languages
        }
        wholes = self.final, self.tuning, *(whole for whole, _ in pairs)
        if given:
            weights = tune_background_weights(self.folds[first])
            for whole in wholes:
                whole.background_weights = weights
        get_k = cache(partial(self._get_k, clustered))
        for whole in wholes:
            whole.get_k = get_k

    def _get_k(self, lang: str) -> int:
        """Return k, chosen on the folds if need be. A spare core counts the words meanwhile."""
        tasks: list[Callable[[], Any]] = [
            lambda: choose_k(self.folds[lang]) if self.config["k"] == "auto" else self.config["k"],
            lambda: self.final.word_counts,
        ]
        k, self.final.word_counts = parallel_map(call, tasks, "Clustering")
        return k

    def tune(self, policy: Policy) -> dict[str, Any]:
        return {lang: policy.tune(self.folds[lang]) for lang in track(self.folds, "Tuning")}

    def fit(self, policy: Policy, settings: dict[str, Any], whole: TrainingSet) -> Model:
        sides = track(whole.sides.items(), "Training")
        adapters = {lang: policy.fit(side, settings[lang]) for lang, side in sides}
        found = whole.subdomains()
        backgrounds = {lang: side.baseline for lang, side in whole.sides.items()}
        banks = {lang: side.subdomain_bank() for lang, side in whole.sides.items()}
        terms, counts = top_terms(found), whole.word_counts
        words = {lang: keywords(side, counts) for lang, side in whole.sides.items()}
        typical = {
            lang: phrases(side, counts, chain(*words[lang])) for lang, side in whole.sides.items()
        }
        lms = DialogLMs(
            whole.lexicon, adapters, found.prior, terms, backgrounds, banks, counts, words, typical
        )
        return Model(self.languages, {"dialog_lm": self.config | {"out": None}}, lms)

    def baseline(self, whole: TrainingSet) -> Model:
        """Return the unadapted model. It has no config, so that runs can share its scores."""
        lms = {lang: side.baseline for lang, side in whole.sides.items()}
        adapters: dict[str, Adapter] = {lang: Unadapted(lm) for lang, lm in lms.items()}
        dialog_lms = DialogLMs(
            whole.lexicon, adapters, np.ones(1), [[]], lms, lms, whole.word_counts
        )
        return Model(self.languages, {}, dialog_lms)

    def jackknife(self, parts: int) -> Iterator[tuple[TrainingSet, list[Dialog]]]:
        """Split the tuning dialogs, and yield each part with a training set of the others."""
        dialogs = self.tuning.dialogs
        order = np.random.default_rng(self.config["seed"]).permutation(len(dialogs))
        for block in np.array_split(order, min(parts, len(dialogs))) if dialogs[1:] else ():
            rest, held = split(dialogs, block)
            whole = self._training_set(rest)
            whole.background_weights = self.tuning.background_weights
            whole.get_k = self.tuning.get_k
            yield whole, held

    def assignments(self) -> list[dict[str, Any]]:
        """Give every dialog of the training file a cluster: its own, or else the nearest."""
        corpus, whole = self.corpus, self.final
        found = whole.subdomains()
        own = hard_labels(found.memberships)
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
