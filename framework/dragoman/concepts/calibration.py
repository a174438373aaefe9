"""Cross-validates the classifier, to calibrate its scores. It needs no reference labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.interfaces import Classifier, Examples, Ranker
from dragoman.languages.files import small_talk

FOLDS = 10
SAMPLE_SIZE = 1000  # utterances
INTERRUPTED = 0.03  # the share of small talk that may get a suggestion


@dataclass
class HeldOut:
    rows: Ints  # of the examples
    scores: Floats  # [rows, k]; −∞ for a concept that had no example left


def hold_out(examples: Examples, classifier: Classifier, seed: int) -> HeldOut:
    """Score held-out folds of the examples, until there are `SAMPLE_SIZE` scores or no folds.

    Copies of a sentence go into the same fold, or each would be scored against its own copy.
    """
    keys = [" ".join(examples.tokenizer(text)) for text in examples.texts]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    group = np.array([numbers[key] for key in keys])
    fold_of = (np.random.default_rng(seed).permutation(len(numbers)) % FOLDS)[group]
    firsts = np.unique(group, return_index=True)[1]
    rows, scores = [], []
    for fold in range(min(FOLDS, len(numbers))):
        rest = examples.where(fold_of != fold) if len(numbers) > 1 else examples
        rows.append(firsts[fold_of[firsts] == fold][:SAMPLE_SIZE])
        table = classifier.fit(rest).scores([examples.texts[row] for row in rows[-1].tolist()])
        scores.append(np.where(np.bincount(rest.concepts, minlength=rest.k) > 0, table, -np.inf))
        if sum(map(len, rows)) >= SAMPLE_SIZE:
            break
    return HeldOut(np.concatenate(rows), np.concatenate(scores))


def known_shares(ranker: Ranker, texts: Sequence[str]) -> Floats:
    """Give the share of each text that a ranker scores, which for TF-IDF is not all."""
    known_share = getattr(ranker, "known_share", None)
    return known_share(texts) if known_share else np.ones(len(texts))


def min_suggested(ranker: Ranker, held_out: Floats, lang: str) -> float | None:
    """Find the score that little of the language's small talk reaches; None if it has none.

    A corpus alone cannot tell how near other topics are. Some small talk may be of its domain, so
    the result is no higher than the median of `held_out`, its own utterances' best scores.
    """
    if not (texts := small_talk(lang)):
        return None
    best = ranker.scores(texts).max(axis=1) * known_shares(ranker, texts)
    lowest, median = np.quantile(held_out, [0.01, 0.5])
    return float(np.clip(np.quantile(best, 1 - INTERRUPTED), lowest, median))
