"""Tunes fusion weights on dev dialogs, with "off" among the candidates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter

from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.evaluation.speech import Measure
from dragoman.fusion import OFF, Fusion, Weights
from dragoman.speech.simulate import Watch

GRID = np.array(
    list(
        product(
            [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.9, 1.2, 1.6, 2.1, 2.7],
            [-1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 10],
            [-36, -30, -24, -20, -16, -12, -9, -6, -4, -2, 0, 2],
        )
    )
)


def tune(
    play: Callable[[Weights, Watch | None], Sequence[str | None]],
    loss: Measure,
    start: Weights,
    rounds: int,
) -> tuple[Weights, float]:
    """Minimum error training (Och, 2003) on a grid. Returns the weights and their loss.

    Each round plays the dev dialogs, pools the hypotheses with those of earlier rounds, and moves
    to the weights that choose best from the pool. What is returned did best when really played.
    """
    pool: dict[int, dict[str, Floats]] = {}

    def watch(turn: int, found: Sequence[Hypothesis], fusion: Fusion | None) -> None:
        seen = pool.setdefault(turn, {})
        if found and fusion:
            seen |= dict(zip((h.text for h in found), fusion.features(found), strict=True))

    tried, weights = {OFF: loss.overall(play(OFF, None))}, start
    while weights not in tried and len(tried) <= rounds:
        tried[weights] = loss.overall(play(weights, watch))
        weights = _best(pool, loss)
    return min(tried.items(), key=lambda trial: trial[1])


def _best(pool: dict[int, dict[str, Floats]], loss: Measure) -> Weights:
    """Losses are averaged with their neighbours', since a lone dip on dev data is luck."""
    vectors = np.column_stack([np.ones(len(GRID)), GRID])
    totals: Floats = np.zeros((len(GRID), 1))
    for turn, seen in pool.items():
        table = np.array([loss.statistics(turn, text) for text in seen or [""]])
        chosen = np.argmax(np.array(list(seen.values()) or [np.zeros(4)]) @ vectors.T, axis=0)
        totals = totals + table[chosen]
    shape = [len(np.unique(column)) for column in GRID.T]
    losses = gaussian_filter(
        np.reshape([loss.score(total) for total in totals], shape), 0.7, mode="nearest"
    )
    return Weights(*GRID[losses.argmin()].tolist())
