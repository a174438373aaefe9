"""From unlabelled utterances to a phrasebook, and a translator that uses it when it is sure."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.arrays import unit_rows
from dragoman.concepts import phrasebook
from dragoman.concepts.corpus import load_utterances, sample
from dragoman.concepts.discover import discover
from dragoman.concepts.estimate_k import estimate_k
from dragoman.concepts.inventory import OUTLIER
from dragoman.concepts.parallel import settle
from dragoman.concepts.retraining import kept_reviews
from dragoman.concepts.review import read_review
from dragoman.concepts.reviewing import Reviewing
from dragoman.concepts.trained import Found, train
from dragoman.concepts.word_counts import count_words
from dragoman.corpus import Source, uses_demo
from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman.evaluation.classifier import evaluate
from dragoman.evaluation.concepts import compare
from dragoman.evaluation.estimate import Estimate, basis_of
from dragoman.experiments.result import Result, signature
from dragoman.interfaces import Translator
from dragoman.model import Model
from dragoman.nbest import cached_nbest
from dragoman.pipeline import Pipeline, encode, fit_encoder, measure, refuse
from dragoman.registry import build
from dragoman.report.concepts import notes, sections
from dragoman.report.items import Items
from dragoman.verification.search import translate_all


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline = Pipeline.of(config)
    needs_vectors = getattr(build("classifier", config["classifier"]), "needs_vectors", False)
    _check(config, pipeline, needs_vectors)
    parts, languages = load_utterances(config, sources)
    old = earlier.concepts if earlier else None
    before = [old.found.lang, earlier.other(old.found.lang)] if earlier and old else languages
    decisions, reviews, said = kept_reviews(old, before, parts["train"], languages)
    translator = config["translator"] and build("translator", config["translator"])
    if hasattr(translator, "align"):
        translator.align([utterance.text for utterance in parts["train"]])
    parts = sample(parts, **config["sample"])
    found = _find(parts["train"], languages, config, pipeline, translator)
    found = replace(found, word_counts=count_words(config, sources, parts["train"]))
    features = found.vectors
    if not needs_vectors:
        found = replace(found, encoder=None, vectors=None)
    home = (
        None if config["out"] is None else Path(str(config["out"]), "model").expanduser().resolve()
    )
    translations = {u.text: u.translation for u in parts["train"] if u.translation}
    work = Reviewing(found.inventory, languages, decisions, reviews, home, translations)
    # A sheet that the same corpus gave in another folder is known by this.
    work.hand_out(work.decisions.apply(found.inventory))
    said += _take_reviews(config, work)
    concepts, held_out = train(found, work.decisions, work.reviews, config)
    origin = work.hand_out(concepts.matcher.inventory)
    problems = work.problems(concepts.matcher.inventory)

    matcher, given = concepts.matcher, parts["train"]
    ids, texts = [u.id for u in given], [u.text for u in given]
    own = matcher.inventory.concept_of[: len(given)]
    items = Items("utterances", ids, texts, own, features, pipeline)
    clusters = own.copy()
    outliers = clusters == OUTLIER
    if outliers.any():
        nearest = matcher.match([texts[row] for row in np.flatnonzero(outliers).tolist()])
        clusters[outliers] = [match.alternatives[0] for match in nearest]
    clustering = {"k": len(matcher.live), "outliers": int(outliers.sum())}
    agreement = compare(clusters, [u.label for u in given])
    evaluated, answers = evaluate(matcher, held_out, parts)
    metrics = {
        "clustering": clustering | agreement,
        **evaluated,
        "utterances": {part: len(each) for part, each in parts.items()},
        "signature": signature(config, parts),
    }
    dev = metrics["dev"]
    stored = config | {"out": None, "translation_lang": languages[1]}

    def estimates() -> list[Estimate]:
        known = [(key, value) for key in ("acc", "nmi") if (value := agreement[key]) is not None]
        test = parts.get("test")
        return answers.estimates(test or given, "" if test else "held_out_") + [
            Estimate(f"clustering_{key}", "share", value, basis_of(given)) for key, value in known
        ]

    return Result(
        "Concept translation",
        notes(metrics, concepts, uses_demo(config, sources)) + said,
        sections(metrics, items, matcher.inventory, held_out),
        metrics["signature"],
        model=Model(languages, {"concepts": stored}, concepts=concepts),
        score=dev["kappa"] if dev["accuracy"] is None else dev["accuracy"],
        metrics=metrics,
        estimates=estimates,
        clusters=[
            {"id": utterance.id, "cluster": cluster, "outlier": outlier}
            for utterance, cluster, outlier in zip(
                given, clusters.tolist(), outliers.tolist(), strict=True
            )
        ],
        extras={
            phrasebook.FILE: partial(
                phrasebook.write, matcher.inventory, origin, languages, problems
            )
        },
    )


def _check(config: dict[str, Any], pipeline: Pipeline, needs_vectors: bool) -> None:
    translates = getattr(pipeline.featurizer, "needs_translator", False)
    vectors = pipeline.featurizer.gives == "vectors"
    lack = "vectors that a stored model can make" if vectors else "vectors"
    why = f"featurizer={config['featurizer']['name']} gives no {lack}"
    if needs_vectors and (not vectors or (translates and config["out"] is not None)):
        raise refuse(why, "classifier", lambda cls: not getattr(cls, "needs_vectors", False))
    if not vectors and config["k"] == "auto":
        raise DragomanError(f"k=auto needs vectors, and {why}. Give k a number.")
    if translates and not config["translator"]:
        raise refuse("The featurizer needs n-best lists", "translator", lambda cls: True)
    if not (isinstance(config["coverage"], int | float) and 0 < config["coverage"] <= 1):
        raise DragomanError(f"coverage must be above 0 and at most 1, not {config['coverage']}.")


def _take_reviews(config: dict[str, Any], work: Reviewing) -> list[str]:
    """The phrasebooks in `out`, and then the one asked for. Returns notes on what came of them."""
    asked = Path(str(config["phrasebook"])).expanduser() if config["phrasebook"] else None
    said = work.take_from(Path(str(config["out"])).expanduser(), asked) if work.home else []
    return said + (work.take(read_review(asked)).lines() if asked else [])


def _find(
    utterances: list[Utterance],
    languages: list[str],
    config: dict[str, Any],
    pipeline: Pipeline,
    translator: Translator | None,
) -> Found:
    texts, (source, target) = [u.text for u in utterances], languages
    pipeline.check_size(len(texts), config["k"], "utterances")
    context = pipeline.context(source, [u.label for u in utterances])
    if translator:
        lists = partial(cached_nbest, translator, source=source, target=target, n=config["nbest"])
        context = replace(context, nbest=lists)
    encoder = fit_encoder(pipeline.featurizer, texts, context)
    encoded = encode(encoder, texts)
    vectors = pipeline.featurizer.gives == "vectors"
    features = unit_rows(encoded) if vectors else measure(pipeline.distance, encoded)
    k = estimate_k(features, config["seed"]) if config["k"] == "auto" else config["k"]
    parallel = settle(utterances, source, target)
    inventory = discover(texts, parallel, features, k, pipeline, context, config["outliers"])
    if translator:
        # A machine cannot tell which of several senses was meant, any more than a count can.
        blank = [
            c for c in inventory.concepts if not c.canonical and inventory.allows(c.wording, c)
        ]
        nbest = partial(cached_nbest, translator, source=source, target=target)
        made = translate_all(nbest, [concept.wording for concept in blank], source, target)
        for concept, verified in zip(blank, made, strict=True):
            concept.canonical = verified.text
            if verified.draft and not verified.text:
                refused = f"Refused: the translator gave {verified.draft!r}. {verified.problem}"
                inventory.problems.setdefault(concept.wording, refused)
    return Found(source, inventory, encoder, features)
