"""A linear rescorer that is trained for the fewest expected word errors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from dragoman.arrays import Floats, Ints
from dragoman.data import Hypothesis
from dragoman.interfaces import NBestList, RescoringExample
from dragoman.stored import Stored
from dragoman_plugins.rescorers.corrections import Corrections, RewriteCounts, estimate
from dragoman_plugins.rescorers.features import FeatureTable, ranked
from dragoman_plugins.rescorers.training import train

FOLDS = 5  # a training list is corrected by the other folds' rewrites, as a new one would be
ALIGNED = 10  # the hypotheses of a list that rewrites are learned from


@dataclass
class Mwer:
    """Weighs the recogniser's score, the LM, agreement and n-grams, and adds corrections."""

    fork_safe = True

    corrections: int = 32  # the most that are added to a list
    penalty: float = 1.0  # on the squared weights

    def __post_init__(self) -> None:
        if self.corrections < 0 or not 0 < self.penalty < np.inf:
            raise ValueError("corrections must be from 0, and penalty above 0")

    def parts(self) -> dict[str, Mwer]:
        """Name the steps by which it is built up, for a report of each one's share."""
        plain = {"rescorer": replace(self, corrections=0)}
        return plain | {"corrections": self} if self.corrections else plain

    def fit(self, examples: Sequence[RescoringExample], seed: int) -> LinearRescorer | None:
        dialogs = defaultdict(list)
        for each in examples:
            dialogs[each.dialog].append((each.nbest, each.nbest.tokens(each.reference)))
        folds = [list(dialogs.values())[n::FOLDS] for n in range(FOLDS)]
        counts = [RewriteCounts() for _ in folds]
        for fold, counted in zip(folds, counts, strict=True):
            for turns in fold if self.corrections else ():
                counted.add(([*ranked(nbest)[2]][:ALIGNED], said) for nbest, said in turns)
        lists, errors, owners = [], [], []
        for n, fold in enumerate(folds):
            corrections = estimate(counts, n)
            for number, turns in enumerate(fold):
                for nbest, said in turns:
                    found = FeatureTable.of(nbest, corrections, self.corrections)
                    distances = cdist([said], found.words, scorer=Levenshtein.distance)[0]
                    if distances.min() < distances.max():
                        lists.append(found)
                        errors.append(distances.astype(float))
                        owners.append(number * FOLDS + n)
        if not lists:
            return None
        weights = train(lists, errors, owners, self.penalty)
        return LinearRescorer(estimate(counts), self.corrections, *weights)


@dataclass
class LinearRescorer(Stored, tag="linear_rescorer"):
    corrections: Corrections
    max_corrections: int
    dense: Floats
    keys: Ints  # sorted hashes
    sparse: Floats

    def rescore(self, nbest: NBestList) -> list[Hypothesis]:
        found = FeatureTable.of(nbest, self.corrections, self.max_corrections)
        scores = found.dense @ self.dense
        if len(self.keys):
            at = np.minimum(np.searchsorted(self.keys, found.keys), len(self.keys) - 1)
            weights = self.sparse[at] * found.values * (self.keys[at] == found.keys)
            scores += found.counts @ np.bincount(found.ngrams, weights, found.counts.shape[1])
        by_words = dict(zip(found.words, scores.tolist(), strict=True))
        last = min(by_words.values())
        own = [
            Hypothesis(h.text, by_words.get(nbest.tokens(h.text), last)) for h in nbest.hypotheses
        ]
        listed = {nbest.tokens(h.text) for h in own}
        added = (words for words in found.words if words not in listed)
        return own + [Hypothesis(" ".join(words), by_words[words]) for words in added]
