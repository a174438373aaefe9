"""Trains the concept classifier, and holds it with what later reviews need."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from propcache.api import cached_property

from dragoman.arrays import Vectors, unit_rows
from dragoman.concepts.calibration import HeldOut, hold_out, min_suggested
from dragoman.concepts.decisions import Decisions
from dragoman.concepts.edits import Review
from dragoman.concepts.encoding import ContentEncoder
from dragoman.concepts.inventory import OUTLIER, Inventory, sentence_key
from dragoman.concepts.matcher import Matcher
from dragoman.corpus.word_counts import WordCounts
from dragoman.errors import DragomanError
from dragoman.interfaces import Encoder, Examples
from dragoman.interfaces.corpus import tokenizer_for
from dragoman.registry import build
from dragoman.stored import Stored


@dataclass
class DiscoveredConcepts(Stored, tag="found_concepts"):
    """The concepts before any review. Vectors are kept only for a classifier that uses them."""

    lang: str
    inventory: Inventory
    encoder: ContentEncoder | Encoder | None
    vectors: Vectors | None
    word_counts: WordCounts


@dataclass
class Concepts(Stored, tag="concepts"):
    """The concept translator of a stored model."""

    found: DiscoveredConcepts
    reviews: list[Review]  # oldest first
    matcher: Matcher
    decisions: Decisions

    def overrules(self, text: str, translation: str) -> bool:
        """Tell whether a reviewer has dropped or replaced this translation from the corpus."""
        return sentence_key(text) in self.decided or sentence_key(translation) in self._dropped

    @cached_property
    def decided(self) -> set[str]:
        """The keys of the sentences that a reviewer has translated, approved or dropped."""
        reviewed = (c for c in self.matcher.inventory.concepts if c.dropped or c.translated)
        return {sentence_key(text) for c in reviewed for text in (c.wording, *c.paraphrases)}

    @cached_property
    def _dropped(self) -> set[str]:
        concepts = self.matcher.inventory.concepts
        return {sentence_key(c.canonical) for c in concepts if c.dropped and c.canonical}


def with_added(discovered: DiscoveredConcepts, texts: list[str]) -> Vectors | None:
    """Give the vectors of the discovered texts, and then of those that `texts` have after them."""
    vectors: Any = discovered.vectors
    if discovered.encoder and (added := texts[len(discovered.inventory.texts) :]):
        stack = np.vstack if isinstance(vectors, np.ndarray) else scipy.sparse.vstack
        return stack([vectors, unit_rows(discovered.encoder.encode(added))])
    return vectors


def train(
    discovered: DiscoveredConcepts,
    decisions: Decisions,
    reviews: list[Review],
    config: Mapping[str, Any],
) -> tuple[Concepts, HeldOut]:
    """Apply the decisions, fit the classifier and calibrate it. Held-out rows index the texts."""
    inventory = decisions.apply(discovered.inventory)
    kept = inventory.concept_of != OUTLIER
    if not kept.any():
        raise DragomanError("No utterance belongs to any concept. Leave at least one in a concept.")
    vectors: Any = with_added(discovered, inventory.texts)
    encoder: Any = discovered.encoder
    tokenizer, lm, classifier = (build(k, config[k]) for k in ("tokenizer", "lm", "classifier"))
    k, tokenizer = len(inventory.concepts), tokenizer_for(tokenizer, discovered.lang)
    examples = Examples(inventory.texts, inventory.concept_of, k, vectors, encoder, tokenizer, lm)
    examples = examples.where(kept)
    held_out = hold_out(examples, classifier, config["seed"])
    held_out.rows = np.flatnonzero(kept)[held_out.rows]
    best = np.sort(held_out.scores.max(axis=1))
    ranker = classifier.fit(examples)
    least = min_suggested(ranker, best, discovered.lang)
    matcher = Matcher(discovered.lang, inventory, ranker, best, config["coverage"], least)
    return Concepts(discovered, reviews, matcher, decisions), held_out
