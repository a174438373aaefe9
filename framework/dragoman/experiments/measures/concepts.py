"""Measures the concepts against the reference labels, and their classifier's accuracy."""

from __future__ import annotations

import numpy as np

from dragoman.concepts.inventory import OUTLIER
from dragoman.evaluation.classifier import evaluate
from dragoman.evaluation.concepts import compare
from dragoman.evaluation.estimate import Estimate, basis_of
from dragoman.experiments.components.concepts import UtteranceRun
from dragoman.experiments.run import Findings, Part
from dragoman.report.concepts import conclusion, notes, sections
from dragoman.report.items import Items


class ConceptAccuracy(Part):
    needs = ("concepts",)

    def __init__(self, run: UtteranceRun) -> None:
        self.run = run

    def measure(self) -> Findings:
        run, parts = self.run, self.run.corpus.sampled
        trained, verifier = run.parts["concepts"].trained, run.condition().engines.verifier
        matcher, given = trained.concepts.matcher, parts["train"]
        ids, texts = [u.id for u in given], [u.text for u in given]
        own = matcher.inventory.concept_of[: len(given)]
        clusters, outliers = own.copy(), own == OUTLIER
        if outliers.any():
            nearest = matcher.match([texts[row] for row in np.flatnonzero(outliers)], verifier)
            clusters[outliers] = [match.alternatives[0] for match in nearest]
        run.clusters = lambda: [
            {"id": name, "cluster": cluster, "outlier": outlier}
            for name, cluster, outlier in zip(
                ids, clusters.tolist(), outliers.tolist(), strict=True
            )
        ]
        agreement = compare(clusters, [u.label for u in given])
        labelled = sum(u.label is not None for u in given)
        evaluated, answers = evaluate(matcher, verifier, trained.held_out, parts)
        metrics = {
            "clustering": {"k": len(matcher.nonempty), "outliers": int(outliers.sum())} | agreement,
            **evaluated,
            "cases": evaluated["cases"] | dict.fromkeys(agreement, labelled),
            "utterances": {part: len(each) for part, each in parts.items()},
        }

        def estimates() -> list[Estimate]:
            test = parts.get("test")
            return answers.estimates(test or given, "" if test else "held_out_") + [
                Estimate(f"clustering_{key}", "share", value, basis_of(given))
                for key in ("acc", "nmi")
                if (value := agreement[key]) is not None
            ]

        items = Items("utterances", ids, texts, own, trained.features, run.trainer.pipeline)
        dev = metrics["dev"]
        return Findings(
            "Concept translation",
            conclusion(metrics, trained.concepts),
            notes(metrics, trained.concepts, run.is_demo),
            sections(metrics, items, matcher.inventory, trained.held_out),
            metrics,
            dev["kappa"] if dev["accuracy"] is None else dev["accuracy"],
            estimates,
        )
