"""Chooses the number of sub-domains on held-out dialogs."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import logsumexp

from dragoman.ngram.text import UNK, Query
from dragoman.training import Fold

MOST = 256
WORTHWHILE = 0.05  # the share by which twice as many clusters must raise the gain


def choose_k(folds: Sequence[Fold]) -> int:
    """From a rule of thumb, double k while that pays, or else halve it while that costs little."""
    if not folds:
        return 1
    n = min(len(fold.training.whole.dialogs) for fold in folds)
    gain = cache(lambda k: sum(_gain(fold, k) for fold in folds))

    def doubling_pays(k: int) -> bool:
        return gain(2 * k) > gain(k) + WORTHWHILE * abs(gain(k))

    k = start = min(1 << round(np.log2(np.sqrt(n / 2))), MOST) if n > 1 else 1
    while 2 * k <= min(n // 2, MOST) and doubling_pays(k):
        k *= 2
    while 2 < k <= start and not doubling_pays(k // 2):
        k //= 2
    return k


def _gain(fold: Fold, k: int) -> float:
    """Σ_dialogs log Σ_h α_h Π_words (½ + ½·P_h/P_background).

    That is the log-likelihood gained by weighting the clusters by Bayes' rule, word by word. It
    needs no tuning, and so k does not depend on the policy.
    """
    training = fold.training
    bank, prior = training.subdomain_bank(k), training.whole.subdomains(k).prior
    total = 0.0
    for steps in fold.dialogs:
        evidence = np.zeros(bank.size)
        for query in (Query.sentences(s.sentence) for s in steps if s.sentence is not None):
            known = (query.words != UNK) & (query.words < len(training.text.vocabulary))
            ratio = bank.members(query)[known] / training.background.members(query)[known]
            evidence += np.log(0.5 + 0.5 * ratio).sum(axis=0)
        total += logsumexp(evidence, b=prior)
    return total
