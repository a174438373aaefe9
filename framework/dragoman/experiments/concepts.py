"""`experiment=concepts`: clusters utterances into a phrasebook, and trains its classifier."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.arrays import unit_rows
from dragoman.cache.nbest import cached_nbest
from dragoman.clustering.estimate_k import estimate_k
from dragoman.clustering.pipeline import Pipeline, distance_table, encode, fit_encoder, incompatible
from dragoman.concepts import phrasebook
from dragoman.concepts.discover import discover
from dragoman.concepts.inventory import OUTLIER
from dragoman.concepts.phrasebook_reader import read_review
from dragoman.concepts.retraining import kept_reviews
from dragoman.concepts.review_state import ReviewState
from dragoman.concepts.trained import DiscoveredConcepts, train
from dragoman.concepts.translations import select_translations
from dragoman.concepts.word_counts import count_words
from dragoman.corpus.dialogs import Source, uses_demo
from dragoman.corpus.utterances import load_utterances, sample
from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.evaluation.classifier import evaluate
from dragoman.evaluation.concepts import compare
from dragoman.evaluation.estimate import Estimate, basis_of
from dragoman.experiments.engines import fit_engines
from dragoman.experiments.result import Result, signature
from dragoman.interfaces import Translator, Verifier
from dragoman.registry import build
from dragoman.report.concepts import notes, sections
from dragoman.report.items import Items
from dragoman.runtime.engines import StrictVerifier
from dragoman.runtime.model import Model
from dragoman.runtime.search import translate_all


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    pipeline = Pipeline.of(config)
    needs_vectors = getattr(build("classifier", config["classifier"]), "needs_vectors", False)
    _check(config, pipeline, needs_vectors)
    parts, languages = load_utterances(config, sources)
    old = earlier.concepts if earlier else None
    before = [old.found.lang, earlier.other(old.found.lang)] if earlier and old else languages
    decisions, reviews, review_notes = kept_reviews(old, before, parts["train"], languages)
    translator = config["translator"] and build("translator", config["translator"])
    if hasattr(translator, "align"):
        translator.align([utterance.text for utterance in parts["train"]])
    parts = sample(parts, **config["sample"])
    dialogs = [_as_dialogs(parts.get(part, []), languages[0]) for part in ("train", "dev")]
    fitted = fit_engines(config, dialogs[0], dialogs[1], languages)
    verifier = StrictVerifier.of(config)
    translator = fitted.get("translator", translator)
    found = _find(parts["train"], languages, config, pipeline, translator, verifier)
    found = replace(found, word_counts=count_words(config, sources, parts["train"]))
    features = found.vectors
    if not needs_vectors:
        found = replace(found, encoder=None, vectors=None)
    home = (
        None if config["out"] is None else Path(str(config["out"]), "model").expanduser().resolve()
    )
    translations = {u.text: u.translation for u in parts["train"] if u.translation}
    work = ReviewState(found.inventory, languages, decisions, reviews, home, translations)
    # A sheet that the same corpus gave in another folder is known by this.
    work.record_export(work.decisions.apply(found.inventory))
    review_notes += _take_reviews(config, work)
    concepts, held_out = train(found, work.decisions, work.reviews, config)
    origin = work.record_export(concepts.matcher.inventory)
    problems = work.problems(concepts.matcher.inventory)

    matcher, given = concepts.matcher, parts["train"]
    ids, texts = [u.id for u in given], [u.text for u in given]
    own = matcher.inventory.concept_of[: len(given)]
    items = Items("utterances", ids, texts, own, features, pipeline)
    clusters = own.copy()
    outliers = clusters == OUTLIER
    if outliers.any():
        nearest = matcher.match([texts[row] for row in np.flatnonzero(outliers).tolist()], verifier)
        clusters[outliers] = [match.alternatives[0] for match in nearest]
    clustering = {"k": len(matcher.nonempty), "outliers": int(outliers.sum())}
    agreement = compare(clusters, [u.label for u in given])
    evaluated, answers = evaluate(matcher, verifier, held_out, parts)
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
        notes(metrics, concepts, uses_demo(config, sources)) + review_notes,
        sections(metrics, items, matcher.inventory, held_out),
        metrics["signature"],
        model=Model(
            languages, {"concepts": stored}, concepts=concepts, fitted={"concepts": fitted}
        ),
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


def _as_dialogs(utterances: list[Utterance], lang: str) -> list[Dialog]:
    return [Dialog(u.id, (Turn(u.text, None, lang, u.translation),)) for u in utterances]


def _check(config: dict[str, Any], pipeline: Pipeline, needs_vectors: bool) -> None:
    translates = getattr(pipeline.featurizer, "needs_translator", False)
    vectors = pipeline.featurizer.gives == "vectors"
    lack = "vectors that a stored model can make" if vectors else "vectors"
    why = f"featurizer={config['featurizer']['name']} gives no {lack}"
    if needs_vectors and (not vectors or (translates and config["out"] is not None)):
        raise incompatible(why, "classifier", lambda cls: not getattr(cls, "needs_vectors", False))
    if not vectors and config["k"] == "auto":
        raise DragomanError(f"k=auto needs vectors, and {why}. Give k a number.")
    if translates and not config["translator"]:
        raise incompatible("The featurizer needs n-best lists", "translator", lambda cls: True)
    if not (isinstance(config["coverage"], int | float) and 0 < config["coverage"] <= 1):
        raise DragomanError(f"coverage must be above 0 and at most 1, not {config['coverage']}.")


def _take_reviews(config: dict[str, Any], work: ReviewState) -> list[str]:
    """Apply the phrasebooks in `out`, then the one asked for, and return notes on the outcome."""
    named = Path(str(config["phrasebook"])).expanduser() if config["phrasebook"] else None
    review_notes = (
        work.merge_folder(Path(str(config["out"])).expanduser(), named) if work.home else []
    )
    return review_notes + (work.merge_file(read_review(named)).lines() if named else [])


def _find(
    utterances: list[Utterance],
    languages: list[str],
    config: dict[str, Any],
    pipeline: Pipeline,
    translator: Translator | None,
    verifier: Verifier,
) -> DiscoveredConcepts:
    texts, (source, target) = [u.text for u in utterances], languages
    pipeline.check_size(len(texts), config["k"], "utterances")
    context = pipeline.context(source, [u.label for u in utterances])
    if translator:
        lists = partial(cached_nbest, translator, source=source, target=target, n=config["nbest"])
        context = replace(context, nbest=lists)
    encoder = fit_encoder(pipeline.featurizer, texts, context)
    encoded = encode(encoder, texts)
    vectors = pipeline.featurizer.gives == "vectors"
    features = unit_rows(encoded) if vectors else distance_table(pipeline.distance, encoded)
    k = estimate_k(features, config["seed"]) if config["k"] == "auto" else config["k"]
    parallel = select_translations(utterances, source, target, verifier)
    inventory = discover(texts, parallel, features, k, pipeline, context, config["outliers"])
    if translator:
        # A machine cannot tell which of several senses was meant, any more than a count can.
        blank = [
            c for c in inventory.concepts if not c.canonical and inventory.allows(c.wording, c)
        ]
        nbest = partial(cached_nbest, translator, source=source, target=target)
        made = translate_all(
            nbest, verifier, [concept.wording for concept in blank], source, target
        )
        for concept, verified in zip(blank, made, strict=True):
            concept.canonical = verified.text
            if verified.draft and not verified.text:
                refused = f"Refused: the translator gave {verified.draft!r}. {verified.problem}"
                inventory.problems.setdefault(concept.wording, refused)
    return DiscoveredConcepts(source, inventory, encoder, features)
