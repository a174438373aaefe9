"""Interpolates the sub-domains' LMs with the background, and tunes that weight."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints
from dragoman.interfaces import LM, Fold, Scorer, Speaker
from dragoman.live import Unadapted, replay
from dragoman.ngram import UNK

MAX_WEIGHT = 0.95
MIN_STANDARD_ERRORS = 1.0  # by which adapting must beat the background on held-out dialogs


@dataclass
class Interpolated(Unadapted):
    """The base of adapters that interpolate at one weight.

    P = (1 − weight)·P_background + weight·Σ_h weights_h·P_h; with no weights, P_background.
    """

    bank: LM
    weight: float

    def scorer(self, state: Any, speaker: Speaker) -> Scorer:
        background, weights = super().scorer(state, speaker), self.weights(state)
        if weights is None or not self.weight:
            return background
        scaled = self.weight * weights
        return lambda query: (
            (1 - self.weight) * background(query) + self.bank.members(query) @ scaled
        )


class HeldOutRatios:
    """A fold's known words, scored once under every member, for trying many weights on."""

    def __init__(self, fold: Fold, adapter: Interpolated) -> None:
        self.fold, self.turns = fold, 0
        ratios, turns, dialogs = [np.empty((0, adapter.bank.size), np.float32)], [], []
        for number, steps in enumerate(fold.dialogs):
            for _, _, query in replay(adapter, steps):
                background = adapter.background.members(query)
                known = (background[:, 0] > 0) & (query.words != UNK)
                ratio = adapter.bank.members(query)[known] / background[known]
                ratios.append(ratio.astype(np.float32))
                turns += [self.turns] * len(ratio)
                dialogs += [number] * len(ratio)
                self.turns += 1
        self.ratios = np.concatenate(ratios)  # P_h/P_background: [words, k]
        self.turn_of, self.dialog_of = np.array(turns, int), np.array(dialogs, int)

    def states(self, adapter: Interpolated) -> list[Any]:
        """Return the adapter's state before each turn."""
        return [state for steps in self.fold.dialogs for state, _, _ in replay(adapter, steps)]

    def mixed(self, weights: Floats) -> Floats:
        """Return Σ_h weights_h·P_h/P_background, given weights [turns, k]. A zero row gives 1."""
        each = weights.astype(np.float32)[self.turn_of]
        return np.einsum("ik,ik->i", each, self.ratios) + (1 - weights.sum(axis=1))[self.turn_of]


def tune_weight(
    folds: Sequence[HeldOutRatios], ratios: Sequence[Floats], fixed: float | None
) -> tuple[float, float]:
    """Return the log-likelihood gain and the weight: `fixed`, the best, or 0 if it is noise."""
    if not folds:
        return 0.0, fixed or 0.0
    excess = np.concatenate(ratios).astype(float) - 1
    if fixed is not None:
        return float(np.log1p(fixed * excess).sum()), fixed
    weight = scipy.optimize.minimize_scalar(
        lambda w: -np.log1p(w * excess).sum(), bounds=(0, MAX_WEIGHT), options={"xatol": 1e-3}
    ).x
    gains = np.bincount(_dialogs(folds), np.log1p(weight * excess))
    if len(gains) < 2:
        return 0.0, 0.0
    significant = gains.mean() > MIN_STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
    return (float(gains.sum()), float(weight)) if significant else (0.0, 0.0)


def _dialogs(folds: Sequence[HeldOutRatios]) -> Ints:
    """Number each word's dialog, across the folds."""
    keys = np.concatenate([fold.dialog_of * len(folds) + i for i, fold in enumerate(folds)])
    return np.unique_inverse(keys).inverse_indices
