"""Scores of training utterances under classifiers that did not see them. It needs no labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.concepts.examples import Examples
from dragoman.interfaces import Classifier

FOLDS = 10
ENOUGH = 1000  # held-out utterances


@dataclass
class HeldOut:
    rows: Ints  # of the examples
    scores: Floats  # [rows, k]; −∞ for a concept that had no example left


def hold_out(examples: Examples, classifier: Classifier, seed: int) -> HeldOut:
    """Copies of a sentence are held out together, or they would vouch for each other."""
    keys = [" ".join(examples.tokenizer(text)) for text in examples.texts]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    group = np.array([numbers[key] for key in keys])
    fold_of = (np.random.default_rng(seed).permutation(len(numbers)) % FOLDS)[group]
    firsts = np.unique(group, return_index=True)[1]
    rows, scores = [], []
    for fold in range(min(FOLDS, len(numbers))):
        rest = examples.where(fold_of != fold) if len(numbers) > 1 else examples
        rows.append(firsts[fold_of[firsts] == fold][:ENOUGH])
        table = classifier.fit(rest).scores([examples.texts[row] for row in rows[-1].tolist()])
        scores.append(np.where(np.bincount(rest.concepts, minlength=rest.k) > 0, table, -np.inf))
        if sum(map(len, rows)) >= ENOUGH:
            break
    return HeldOut(np.concatenate(rows), np.concatenate(scores))
