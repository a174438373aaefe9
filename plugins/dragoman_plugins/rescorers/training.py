"""Minimum word error rate training of a linear model, on n-best lists."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, offsets
from dragoman_plugins.rescorers.features import FeatureTable

MIN_DIALOGS = 3  # that have a sparse feature, for it to be kept
CROSS_ENTROPY = 0.1  # its weight; it keeps a gradient where the posterior has settled wrongly
SHARPNESS = 4.0  # of the target: q(c) ∝ exp(−SHARPNESS · errors(c))
ITERATIONS = 80
_DENSE_STEP = 0.2  # dense features are in every list, so their steps must be shorter


def train(
    lists: Sequence[FeatureTable], errors: Sequence[Floats], dialogs: Sequence[int], penalty: float
) -> tuple[Floats, Ints, Floats]:
    """Give the dense weights, the sparse features' sorted keys, and their weights.

    With p = softmax(w · features) over each list, L-BFGS minimises

        Σ_lists Σ_c p(c)·errors(c) − CROSS_ENTROPY·q(c)·ln p(c)  +  penalty·‖w‖² / 2

    as in Prabhavalkar et al. (2018), with the n-gram features of Roark et al. (2007).
    """
    dense, cost = np.concatenate([each.dense for each in lists]), np.concatenate(errors)
    spread = dense.std(axis=0)
    scale = np.divide(_DENSE_STEP, spread, out=np.zeros_like(spread), where=spread > 1e-9)
    dense, width = dense * scale, dense.shape[1]
    counts = scipy.sparse.block_diag([scipy.sparse.coo_array(each.counts) for each in lists], "csr")
    keys, features = _features(lists, dialogs)
    sizes = [len(each.words) for each in lists]
    starts = offsets(sizes)[:-1]

    def softmax(scores: Floats) -> Floats:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        return odds / np.repeat(np.add.reduceat(odds, starts), sizes)

    target = softmax(-SHARPNESS * cost)
    penalties = penalty * np.concatenate([np.full(width, _DENSE_STEP**2), np.ones(len(keys))])

    def loss(w: Floats) -> tuple[float, Floats]:
        p = softmax(dense @ w[:width] + counts @ (features @ w[width:].astype(np.float32)))
        risks = np.add.reduceat(p * cost, starts)
        slope = p * (cost - np.repeat(risks, sizes)) + CROSS_ENTROPY * (p - target)
        value = risks.sum() - CROSS_ENTROPY * target @ np.log(p + 1e-300) + penalties @ w**2 / 2
        gradient = np.concatenate([slope @ dense, slope.astype(np.float32) @ counts @ features])
        return value, gradient + penalties * w

    start, options = np.zeros(len(penalties)), {"maxiter": ITERATIONS}
    w = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    return w[:width] * scale, keys, w[width:].astype(np.float32)


def _features(lists: Sequence[FeatureTable], dialogs: Sequence[int]) -> tuple[Ints, Floats]:
    """Select the sparse features, and give their values: [every list's n-grams, features]."""
    keys, columns = np.unique_inverse(np.concatenate([each.keys for each in lists]))
    lengths = [len(each.keys) for each in lists]
    uses = np.unique(columns.astype(np.int64) << 32 | np.repeat(dialogs, lengths)) >> 32
    kept = np.bincount(uses, minlength=len(keys)) >= MIN_DIALOGS
    firsts = offsets([each.counts.shape[1] for each in lists])
    rows = np.concatenate([each.ngrams for each in lists]) + np.repeat(firsts[:-1], lengths)
    values, used = np.concatenate([each.values for each in lists]), kept[columns]
    entries = values[used], (rows[used], (np.cumsum(kept) - 1)[columns[used]])
    return keys[kept], scipy.sparse.csr_array(entries, (firsts[-1], kept.sum()))
