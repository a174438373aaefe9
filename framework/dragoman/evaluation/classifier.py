"""Evaluates a concept classifier on a run's dev and test utterances."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dragoman.arrays import Ints
from dragoman.concepts.calibration import HeldOut
from dragoman.concepts.matcher import Matcher
from dragoman.data import Utterance
from dragoman.evaluation.concepts import accuracy, labels_of, scope
from dragoman.evaluation.estimate import Estimate, basis_of, ratio
from dragoman.interfaces import Verifier


@dataclass
class Predictions:
    """The concepts that were nearest to some texts, with the texts' and the concepts' labels."""

    texts: Sequence[str]
    nearest: Sequence[Sequence[int]]
    labels: Sequence[str | None]
    concept_labels: Sequence[str | None]
    population: Sequence[str] = ()  # the texts that these are a sample of, if they are one

    def accuracies(self) -> dict[str, float | None]:
        return accuracy(self.nearest, self.labels, self.concept_labels)

    def half(self, which: int) -> Predictions:
        """Keep the labels of one half of the texts, 0 or 1. A text's hash chooses its half."""
        halves = (int(basis_of(text), 16) % 2 for text in self.texts)
        labels = [x if half == which else None for x, half in zip(self.labels, halves, strict=True)]
        return replace(self, labels=labels)

    def estimates(self, basis: object, prefix: str = "") -> list[Estimate]:
        """Estimate the accuracies, if there are labels."""
        rows = zip(self.texts, self.nearest, self.labels, strict=True)
        marks = [(t, accuracy([near], [label], self.concept_labels)) for t, near, label in rows]
        if not (marks := [(text, hits) for text, hits in marks if None not in hits.values()]):
            return []
        texts = [text for text, _ in marks]
        columns = {name: np.array([(hits[name], 1) for _, hits in marks]) for name in marks[0][1]}
        return [
            Estimate.over(prefix + name, "share", texts, column, ratio, basis, self.population)
            for name, column in columns.items()
        ]


def evaluate(
    matcher: Matcher, verifier: Verifier, held_out: HeldOut, parts: dict[str, list[Utterance]]
) -> tuple[dict[str, Any], Predictions]:
    """Return the classifier's metrics, and its predictions for the test part.

    Where there is no dev or test part, the classifier's held-out utterances stand in. If both
    are missing, the dev score and the predictions have a half each, so that a sweep does not test
    its winner on the utterances that chose it.
    """
    given, inventory = parts["train"], matcher.inventory
    concept_labels = labels_of([concept.wording for concept in inventory.concepts], given)
    ranked = np.argsort(-held_out.scores, axis=1, kind="stable")[:, :4]
    texts = [inventory.texts[row] for row in held_out.rows.tolist()]
    labels, labelled = labels_of(texts, given), [u.text for u in given if u.label]
    fallback = Predictions(texts, ranked.tolist(), labels, concept_labels, labelled)
    predictions = dict.fromkeys(("dev", "test"), fallback)
    matches = {
        part: matcher.match([u.text for u in items], verifier, usable_only=False)
        for part, items in parts.items()
        if part != "train" and items
    }
    for part in predictions.keys() & matches.keys():
        texts, labels = [u.text for u in parts[part]], [u.label for u in parts[part]]
        predictions[part] = Predictions(
            texts, [m.alternatives for m in matches[part]], labels, concept_labels
        )
    test_labels = [u.label for u in parts.get("test", [])]
    consistency = _consistency(ranked[:, 0], inventory.concept_of[held_out.rows])
    dev, test = predictions["dev"], predictions["test"]
    classifier, labelled_tests = test.accuracies(), sum(x is not None for x in test.labels)
    if dev is test:
        dev, test = dev.half(0), test.half(1)
    in_scope = scope(
        matches.get("test", []), test_labels, concept_labels, matches.get("out_of_scope", [])
    )
    cases = in_scope.pop("cases") | dict.fromkeys(classifier, labelled_tests)
    metrics = {
        "classifier": classifier,
        "scope": in_scope,
        "dev": dev.accuracies() | consistency,
        "cases": cases | {"consistency": len(held_out.rows)},
    }
    return metrics, test


def _consistency(given: Ints, own: Ints) -> dict[str, float]:
    """Compute the share p of utterances that return to their concept, and κ = (p − c)/(1 − c).

    That is Cohen's κ, with c the share by chance. With a single concept, p is 1, but κ is 0.
    """
    k = max(given.max(), own.max()) + 1
    chance = np.bincount(given, minlength=k) @ np.bincount(own, minlength=k) / len(own) ** 2
    share = float(np.mean(given == own))
    kappa = float((share - chance) / (1 - chance)) if chance < 1 else 0.0
    return {"consistency": share, "kappa": kappa}
