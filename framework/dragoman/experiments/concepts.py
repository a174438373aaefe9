"""`experiment=concepts`: clusters utterances into a phrasebook, and trains its classifier."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from dragoman.concepts.inventory import OUTLIER
from dragoman.concepts.word_counts import count_words
from dragoman.corpus.dialogs import Source, uses_demo
from dragoman.corpus.summary import announce
from dragoman.corpus.utterances import load_utterances
from dragoman.data import Dialog, Turn, Utterance
from dragoman.evaluation.classifier import evaluate
from dragoman.evaluation.concepts import compare
from dragoman.evaluation.estimate import Estimate, basis_of
from dragoman.experiments.engines import fit_engines, translators
from dragoman.experiments.phrasebooks import PhrasebookTrainer
from dragoman.experiments.result import Result, signature
from dragoman.registry import build
from dragoman.report.concepts import conclusion, notes, sections
from dragoman.report.items import Items
from dragoman.review import phrasebook
from dragoman.runtime.engines import StrictVerifier
from dragoman.runtime.model import Model


def run(config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None) -> Result:
    trainer = PhrasebookTrainer(config)
    corpus = load_utterances(config, sources)
    announce(corpus.summary)
    parts, languages = corpus.parts, corpus.languages
    trainer.inherit(earlier, earlier.concepts if earlier else None, parts["train"], languages)
    translator = config["translator"] and build("translator", config["translator"])
    if hasattr(translator, "align"):
        translator.align([utterance.text for utterance in parts["train"]])
    parts = corpus.sampled
    dialogs = [_as_dialogs(parts.get(part, []), languages[0]) for part in ("train", "dev")]
    fitted = fit_engines(config, dialogs[0], dialogs[1], languages, earlier)
    verifier, (translator, _) = StrictVerifier.of(config), translators(translator, fitted)
    word_counts = count_words(config, sources, corpus.given)
    trained = trainer.train(parts["train"], translator, verifier, word_counts)
    concepts, held_out = trained.concepts, trained.held_out

    matcher, given = concepts.matcher, parts["train"]
    ids, texts = [u.id for u in given], [u.text for u in given]
    own = matcher.inventory.concept_of[: len(given)]
    items = Items("utterances", ids, texts, own, trained.features, trainer.pipeline)
    clusters = own.copy()
    outliers = clusters == OUTLIER
    if outliers.any():
        nearest = matcher.match([texts[row] for row in np.flatnonzero(outliers).tolist()], verifier)
        clusters[outliers] = [match.alternatives[0] for match in nearest]
    clustering = {"k": len(matcher.nonempty), "outliers": int(outliers.sum())}
    agreement = compare(clusters, [u.label for u in given])
    labelled = sum(u.label is not None for u in given)
    evaluated, answers = evaluate(matcher, verifier, held_out, parts)
    metrics = {
        "clustering": clustering | agreement,
        **evaluated,
        "cases": evaluated["cases"] | dict.fromkeys(agreement, labelled),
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
        notes(metrics, concepts, uses_demo(config, sources)) + trained.notes,
        sections(metrics, items, matcher.inventory, held_out),
        metrics["signature"],
        conclusion=conclusion(metrics, concepts),
        corpus=corpus.summary,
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
        extras={phrasebook.FILE: trained.workbook},
    )


def _as_dialogs(utterances: list[Utterance], lang: str) -> list[Dialog]:
    return [Dialog(u.id, (Turn(u.text, None, lang, u.translation),)) for u in utterances]
