"""Measures the gain from adaptation, early and late in a dialog."""

from typing import Any

import numpy as np

from dragoman.evaluation.perplexity import Scores

POSITIONS = (0, 1, 2, 4, 8, 16, 32)  # where each group of turns starts, counting from 0


def by_turn(adapted: Scores, baseline: Scores, seed: int) -> list[dict[str, Any]]:
    group = np.searchsorted(POSITIONS, baseline.turns["position"], side="right") - 1
    return [
        {"from_turn": POSITIONS[g] + 1}
        | adapted.where(group == g).summary(baseline.where(group == g), seed)
        for g in np.unique(group)
    ]
