"""Scores concepts against reference labels, by the measures of Ettelaie, Georgiou and Narayanan."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import entropy

from dragoman.arrays import Ints
from dragoman.concepts.calibration import HeldOut
from dragoman.concepts.matcher import ConceptMatch
from dragoman.data import Utterance

CLUSTER_MEASURES = ("agreement", "entropy", "mutual_information", "acc", "nmi")
CURVE_POINTS = 20


def compare(clusters: Ints, labels: Sequence[str | None]) -> dict[str, float | None]:
    """Score a clustering [items] against the labels of those that have one. Entropies are in bits.

    agreement   the share of pairs on which both agree about "same cluster" (the Rand index)
    entropy     Σ_c (|c|/n) · H(labels within c)
    acc         accuracy under the best one-to-one matching of clusters to labels
    nmi         mutual information over the mean of the two entropies
    """
    from sklearn import metrics  # here, since importing it takes most of a second

    rows = [row for row, label in enumerate(labels) if label is not None]
    if len(rows) < 2:
        return dict.fromkeys(CLUSTER_MEASURES)
    true = np.unique_inverse([str(labels[row]) for row in rows]).inverse_indices
    found = clusters[rows]
    table = metrics.cluster.contingency_matrix(true, found)  # [labels, clusters]
    values = (
        metrics.rand_score(true, found),
        np.average(entropy(table, base=2), weights=table.sum(axis=0)),
        metrics.mutual_info_score(true, found) / np.log(2),
        table[linear_sum_assignment(table, maximize=True)].sum() / len(rows),
        metrics.normalized_mutual_info_score(true, found),
    )
    return dict(zip(CLUSTER_MEASURES, map(float, values), strict=True))


def labels_of(texts: Sequence[str], train: Sequence[Utterance]) -> list[str | None]:
    """Return each text's label where it first occurs in training."""
    label_of = {utterance.text: utterance.label for utterance in reversed(train)}
    return [label_of.get(text) for text in texts]


def accuracy(
    nearest: Sequence[Sequence[int]],
    labels: Sequence[str | None],
    concept_labels: Sequence[str | None],
) -> dict[str, float | None]:
    """Compute top-1 and top-4 accuracy. A hit is a concept that has the input's label."""
    hits = [
        [concept_labels[concept] == label for concept in ranked[:4]]
        for ranked, label in zip(nearest, labels, strict=True)
        if label is not None and any(concept_labels)
    ]
    return {
        "accuracy": _share([row[0] for row in hits]),
        "accuracy_at_4": _share([any(row) for row in hits]),
    }


def scope(
    matches: Sequence[ConceptMatch],
    labels: Sequence[str | None],
    concept_labels: Sequence[str | None],
    outside: Sequence[ConceptMatch],
) -> dict[str, Any]:
    """Measure what is accepted, and what is then verified. `outside` is out of scope.

    "cases" has the number of utterances that each share is of.
    """
    judged = [(m, label) for m, label in zip(matches, labels, strict=True) if label is not None]
    judged = sorted(judged if any(concept_labels) else [], key=lambda pair: -pair[0].confidence)
    right = [concept_labels[m.alternatives[0]] == label for m, label in judged]
    outcomes = {
        "in_scope": [m.in_scope for m in matches],
        "in_scope_precision": [r for r, (m, _) in zip(right, judged, strict=True) if m.in_scope],
        "passed": [m.concept is not None for m in matches],
        "passed_precision": [
            concept_labels[m.concept] == label for m, label in judged if m.concept is not None
        ],
        "out_of_scope_rejected": [not m.in_scope for m in outside],
        "out_of_scope_passed": [m.concept is not None for m in outside],
    }
    return {name: _share(each) for name, each in outcomes.items()} | {
        "curve": _curve(right),
        "cases": {name: len(each) for name, each in outcomes.items()},
    }


def held_out_curve(held_out: HeldOut, concept_of: Ints) -> list[dict[str, Any]]:
    """Compute precision against coverage without labels: a hit returns to its own concept."""
    right = held_out.scores.argmax(axis=1) == concept_of[held_out.rows]
    return _curve(right[np.argsort(-held_out.scores.max(axis=1), kind="stable")].tolist())


def confusions(held_out: HeldOut, concept_of: Ints) -> dict[tuple[int, int], list[int]]:
    """List for each pair of concepts the rows of one that were given the other; the most first.

    A row whose concept had no other example could not have been right, and is left out.
    """
    pairs: dict[tuple[int, int], list[int]] = {}
    for row, scores in zip(held_out.rows.tolist(), held_out.scores, strict=True):
        own, given = int(concept_of[row]), int(scores.argmax())
        if own != given and np.isfinite(scores[own]):
            pairs.setdefault((min(own, given), max(own, given)), []).append(row)
    return dict(sorted(pairs.items(), key=lambda pair: (-len(pair[1]), pair[0])))


def _curve(right: Sequence[bool]) -> list[dict[str, Any]]:
    """Compute precision against coverage. `right` has the most confident prediction first."""
    cuts = np.unique(np.linspace(0, len(right), CURVE_POINTS + 1).round().astype(int))[1:]
    return [
        {"coverage": n / len(right), "precision": _share(right[:n]), "cases": n}
        for n in cuts.tolist()
    ]


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
