"""A trained concept translator, with what it needs to take a reviewer's edits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import scipy

from dragoman.arrays import Vectors, unit_rows
from dragoman.concepts.calibrate import HeldOut, hold_out
from dragoman.concepts.decisions import Decisions
from dragoman.concepts.edits import Review
from dragoman.concepts.examples import Examples
from dragoman.concepts.format_1 import WholeReview, migrate
from dragoman.concepts.inventory import OUTLIER, Inventory
from dragoman.concepts.matcher import Matcher
from dragoman.errors import DragomanError
from dragoman.interfaces import Encoder
from dragoman.privacy import WordCounts
from dragoman.registry import build
from dragoman.stored import Stored


@dataclass
class Found(Stored, tag="found_concepts"):
    """The concepts before any review. The vectors are kept only for a classifier that uses them."""

    lang: str
    inventory: Inventory
    encoder: Encoder | None
    vectors: Vectors | None
    word_counts: WordCounts | None = None  # None in a model of format 1


@dataclass
class Concepts(Stored, tag="concepts"):
    found: Found
    reviews: list[Review]  # oldest first
    matcher: Matcher
    decisions: Decisions = field(default_factory=Decisions)

    def __post_init__(self) -> None:
        if not self.decisions.handouts:  # so the model is of format 1
            old = cast(list[WholeReview], self.reviews)
            self.decisions, self.reviews = migrate(
                self.found.inventory, self.matcher.inventory, old
            )


def train(
    found: Found, decisions: Decisions, reviews: list[Review], config: Mapping[str, Any]
) -> tuple[Concepts, HeldOut]:
    """Apply the decisions, fit the classifier and calibrate it. Held-out rows index the texts."""
    inventory = decisions.apply(found.inventory)
    kept = inventory.concept_of != OUTLIER
    if not kept.any():
        raise DragomanError("No utterance belongs to any concept. Leave at least one in a concept.")
    vectors: Any = found.vectors
    encoder: Any = found.encoder
    if encoder and (added := inventory.texts[len(found.inventory.texts) :]):
        stack = np.vstack if isinstance(vectors, np.ndarray) else scipy.sparse.vstack
        vectors = stack([vectors, unit_rows(encoder.encode(added))])
    tokenizer, lm, classifier = (build(k, config[k]) for k in ("tokenizer", "lm", "classifier"))
    k = len(inventory.concepts)
    examples = Examples(inventory.texts, inventory.concept_of, k, vectors, encoder, tokenizer, lm)
    examples = examples.where(kept)
    held_out = hold_out(examples, classifier, config["seed"])
    held_out.rows = np.flatnonzero(kept)[held_out.rows]
    best = np.sort(held_out.scores.max(axis=1))
    matcher = Matcher(found.lang, inventory, classifier.fit(examples), best, config["coverage"])
    return Concepts(found, reviews, matcher, decisions), held_out
