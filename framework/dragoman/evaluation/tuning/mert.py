"""Minimum error rate training (MERT) of fusion weights, with "off" among the candidates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter

from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.evaluation.measures import Measure
from dragoman.interfaces import Weights
from dragoman.live.fusion import OFF, LMFusion

TurnCallback = Callable[[int, Sequence[Hypothesis], LMFusion | None], None]

# The values to try, of each field of `Weights`.
AXES: list[list[float]] = [
    [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.9, 1.2, 1.6, 2.1, 2.7, 3.5, 5],
    [-1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 10, 14],
    [-36, -30, -24, -20, -16, -12, -9, -6, -4, -2, 0],
    [0, 0.03, 0.1, 0.2, 0.35, 0.6, 1, 2],
]
MIN_TURNS_GAINED = 5  # with fewer, weights that looked good on dev were at times worse than none


def tune(
    play: Callable[[Weights, TurnCallback | None], Sequence[str | None]],
    loss: Measure,
    start: Weights,
    rounds: int,
) -> tuple[Weights, float]:
    """Run MERT (Och, 2003) on a grid, and return the weights and their loss.

    Each round plays the dev dialogs, pools the hypotheses with those of earlier rounds, and moves
    to the weights that choose best from the pool. What is returned did best when really played.
    """
    pool: dict[int, dict[str, Floats]] = {}

    def callback(turn: int, found: Sequence[Hypothesis], fusion: LMFusion | None) -> None:
        seen = pool.setdefault(turn, {})
        if found and fusion:
            seen |= features_by_text(found, fusion)

    tried, weights = {OFF: loss.overall(play(OFF, None))}, start
    while weights not in tried and len(tried) <= rounds:
        tried[weights] = loss.overall(play(weights, callback))
        weights = best_weights(pool, loss)
    return min(tried.items(), key=lambda trial: trial[1])


def features_by_text(found: Sequence[Hypothesis], fusion: LMFusion) -> dict[str, Floats]:
    """Make one turn's entry in the pool of `best_weights`."""
    features = np.column_stack([fusion.features(found), fusion.external(found)])
    return dict(zip((h.text for h in found), features, strict=True))


def is_gain(before: Floats, after: Floats) -> bool:
    """Tell whether each turn's errors fall by more than chance would have them.

    Several turns must gain, and the sum must be a standard deviation of what random signs give.
    """
    gains = before - after
    return bool((gains > 0).sum() >= MIN_TURNS_GAINED and gains.sum() >= np.sqrt(gains @ gains))


def best_weights(pool: dict[int, dict[str, Floats]], loss: Measure) -> Weights:
    """Find the best point of the grid, after smoothing the losses: a lone dip on dev is luck."""
    has_external = any(features[-1] for seen in pool.values() for features in seen.values())
    axes: list[list[float]] = AXES if has_external else [*AXES[:-1], [0]]
    grid = np.array(list(product(*axes)))
    vectors = np.column_stack([np.ones(len(grid)), grid])
    totals: Floats = np.zeros((len(grid), 1))
    for turn, seen in pool.items():
        table = np.array([loss.statistics(turn, text) for text in seen or [""]])
        chosen = np.argmax(np.array(list(seen.values()) or [np.zeros(5)]) @ vectors.T, axis=0)
        totals = totals + table[chosen]
    losses = np.reshape([loss.score(total) for total in totals], [len(axis) for axis in axes])
    return Weights(*grid[gaussian_filter(losses, 0.7, mode="nearest").argmin()].tolist())
