"""A concept classifier on a run's dev and test utterances."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.arrays import Ints
from dragoman.concepts.calibrate import HeldOut
from dragoman.concepts.matcher import Matcher
from dragoman.data import Utterance
from dragoman.evaluation.concepts import accuracy, labels_of, scope
from dragoman.evaluation.estimate import Estimate, ratio


@dataclass
class Answers:
    """The concepts that were nearest to some texts, beside the texts' and the concepts' labels."""

    texts: Sequence[str]
    nearest: Sequence[Sequence[int]]
    labels: Sequence[str | None]
    of_concept: Sequence[str | None]

    def accuracies(self) -> dict[str, float | None]:
        return accuracy(self.nearest, self.labels, self.of_concept)

    def estimates(self, basis: object, prefix: str = "") -> list[Estimate]:
        """None without labels."""
        rows = zip(self.texts, self.nearest, self.labels, strict=True)
        marks = [(t, accuracy([near], [label], self.of_concept)) for t, near, label in rows]
        if not (marks := [(text, hits) for text, hits in marks if None not in hits.values()]):
            return []
        texts = [text for text, _ in marks]
        columns = {name: np.array([(hits[name], 1) for _, hits in marks]) for name in marks[0][1]}
        return [
            Estimate.over(prefix + name, "share", texts, column, ratio, basis)
            for name, column in columns.items()
        ]


def evaluate(
    matcher: Matcher, held_out: HeldOut, parts: dict[str, list[Utterance]]
) -> tuple[dict[str, Any], Answers]:
    """The metrics, and the answers to the test part.

    Where there is no dev or test part, the classifier's held-out utterances stand in.
    """
    given, inventory = parts["train"], matcher.inventory
    of_concept = labels_of([concept.wording for concept in inventory.concepts], given)
    ranked = np.argsort(-held_out.scores, axis=1, kind="stable")[:, :4]
    texts = [inventory.texts[row] for row in held_out.rows.tolist()]
    stand_in = Answers(texts, ranked.tolist(), labels_of(texts, given), of_concept)
    answers = dict.fromkeys(("dev", "test"), stand_in)
    matches = {
        part: matcher.match([u.text for u in items], serving=False)
        for part, items in parts.items()
        if part != "train" and items
    }
    for part in answers.keys() & matches.keys():
        texts, labels = [u.text for u in parts[part]], [u.label for u in parts[part]]
        answers[part] = Answers(texts, [m.alternatives for m in matches[part]], labels, of_concept)
    test_labels = [u.label for u in parts.get("test", [])]
    consistency = _consistency(ranked[:, 0], inventory.concept_of[held_out.rows])
    metrics = {
        "classifier": answers["test"].accuracies(),
        "scope": scope(
            matches.get("test", []), test_labels, of_concept, matches.get("out_of_scope", [])
        ),
        "dev": answers["dev"].accuracies() | consistency,
    }
    return metrics, answers["test"]


def _consistency(given: Ints, own: Ints) -> dict[str, float]:
    """The share p of utterances that return to their concept, and Cohen's κ = (p − c)/(1 − c).

    c is that share by chance. With a single concept, p is 1, but κ is 0.
    """
    k = max(given.max(), own.max()) + 1
    chance = np.bincount(given, minlength=k) @ np.bincount(own, minlength=k) / len(own) ** 2
    share = float(np.mean(given == own))
    kappa = float((share - chance) / (1 - chance)) if chance < 1 else 0.0
    return {"consistency": share, "kappa": kappa}
