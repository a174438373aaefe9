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
from dragoman.concepts.inventory import OUTLIER, Review
from dragoman.concepts.review import read_review
from dragoman.concepts.trained import Found, train, with_review
from dragoman.corpus import Source, uses_demo
from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman.evaluation.classifier import evaluate
from dragoman.evaluation.concepts import compare
from dragoman.evaluation.estimate import Estimate, basis_of
from dragoman.experiments.result import Result, signature
from dragoman.fusion import choose
from dragoman.interfaces import Translator
from dragoman.model import Model
from dragoman.nbest import cached_nbest
from dragoman.outputs import is_edited
from dragoman.pipeline import Pipeline, encode, fit_encoder, measure, refuse
from dragoman.registry import build
from dragoman.report.concepts import notes, sections
from dragoman.report.items import Items
from dragoman.translation import BEAM, without_copies


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline = Pipeline.of(config)
    needs_vectors = getattr(build("classifier", config["classifier"]), "needs_vectors", False)
    _check(config, pipeline, needs_vectors)
    reviews = _reviews(config, earlier)
    parts, languages = load_utterances(config, sources)
    translator = config["translator"] and build("translator", config["translator"])
    if hasattr(translator, "align"):
        translator.align([utterance.text for utterance in parts["train"]])
    parts = sample(parts, **config["sample"])
    found = _find(parts["train"], languages, config, pipeline, translator)
    features = found.vectors
    if not needs_vectors:
        found = replace(found, encoder=None, vectors=None)
    concepts, held_out = train(found, reviews, config)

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

    def estimates() -> list[Estimate]:
        known = [(key, value) for key in ("acc", "nmi") if (value := agreement[key]) is not None]
        test = parts.get("test")
        return answers.estimates(test or given, "" if test else "held_out_") + [
            Estimate(f"clustering_{key}", "share", value, basis_of(given)) for key, value in known
        ]

    return Result(
        "Concept translation",
        notes(metrics, concepts, uses_demo(config, sources)),
        sections(metrics, items, matcher.inventory, held_out),
        metrics["signature"],
        model=Model(languages, {"concepts": config | {"out": None}}, concepts=concepts),
        score=dev["kappa"] if dev["accuracy"] is None else dev["accuracy"],
        metrics=metrics,
        estimates=estimates,
        clusters=[
            {"id": utterance.id, "cluster": cluster, "outlier": outlier}
            for utterance, cluster, outlier in zip(
                given, clusters.tolist(), outliers.tolist(), strict=True
            )
        ],
        extras={phrasebook.FILE: partial(phrasebook.write, matcher.inventory)},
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


def _reviews(config: dict[str, Any], earlier: Model | None) -> list[Review]:
    """The earlier model's, then those in `out` that it has not taken, then the one asked for."""
    reviews = earlier.concepts.reviews if earlier and earlier.concepts else []
    here = Path(str(config["out"])).expanduser().glob("phrasebook*") if config["out"] else ()
    edited = [path for path in here if path.suffix in (".xlsx", ".csv") and is_edited(path)]
    for review in map(read_review, sorted(edited, key=lambda path: path.stat().st_mtime)):
        if not any(review.digests[0] in taken.digests for taken in reviews):
            reviews = with_review(reviews, review)
    if config["phrasebook"]:
        reviews = with_review(reviews, read_review(Path(config["phrasebook"]).expanduser()))
    return reviews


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
    inventory = discover(utterances, features, k, pipeline, context, config["outliers"])
    if translator:
        blank = [concept for concept in inventory.concepts if not concept.canonical]
        made = cached_nbest(
            translator, [concept.wording for concept in blank], source, target, BEAM
        )
        for concept, hypotheses in zip(blank, made, strict=True):
            concept.canonical = choose(without_copies(concept.wording, hypotheses), None)
    return Found(source, inventory, encoder, features)
