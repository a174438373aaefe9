"""Chooses the number of sub-domains on held-out dialogs."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import logsumexp

from dragoman.adaptation.training import HeldOutFold
from dragoman.arrays import blocks, one_hot
from dragoman.ngram import Query

MAX_K = 256
MIN_IMPROVEMENT = 0.05  # the share by which twice as many clusters must raise the gain


def choose_k(folds: Sequence[HeldOutFold]) -> int:
    """Return a power of two: from √(dialogs/2), doubled while that pays, or else halved."""
    if not folds:
        return 1
    n = min(len(fold.training.whole.dialogs) for fold in folds)
    gain = cache(lambda k: sum(_gain(fold, k) for fold in folds))

    def doubling_pays(k: int) -> bool:
        return gain(2 * k) > gain(k) + MIN_IMPROVEMENT * abs(gain(k))

    k = start = min(1 << round(np.log2(np.sqrt(n / 2))), MAX_K) if n > 1 else 1
    while 2 * k <= min(n // 2, MAX_K) and doubling_pays(k):
        k *= 2
    while 2 < k <= start and not doubling_pays(k // 2):
        k //= 2
    return k


def _gain(fold: HeldOutFold, k: int) -> float:
    """Return the held-out log-likelihood gained by weighting k clusters by Bayes' rule.

    Σ_dialogs log Σ_h α_h Π_words (½ + ½·P_h/P_background) needs no tuning, and so k does not depend
    on the policy.
    """
    training, query = fold.training, fold.query
    bank, prior = training.subdomain_bank(k), training.whole.subdomains(k).prior
    lengths = [sum(len(s.sentence) - 1 for s in d if s.sentence is not None) for d in fold.dialogs]
    dialog_of = np.repeat(np.arange(len(lengths)), lengths)
    evidence = np.zeros((len(lengths), bank.size))
    for block in blocks(len(known := np.flatnonzero(fold.known)), bank.size):
        part = Query(query.tokens, query.at[known[block]], query.words[known[block]])
        gains = np.log(0.5 + 0.5 * bank.members(part) / training.background.members(part))
        evidence += one_hot(dialog_of[known[block]], len(lengths)).T @ gains
    return float(logsumexp(evidence, b=prior, axis=1).sum())
