"""Brings a recogniser's scores, whatever their scale, to one on which they act as natural logs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from dragoman.data import Hypothesis
from dragoman.stored import Stored

MAX_GAP = 1000.0  # nats behind the best; no weight makes up for more
MIN_LISTS_OF_COSTS, MIN_SHARE_OF_COSTS = 10, 0.95


@dataclass(frozen=True)
class ScoreScale(Stored, tag="score_scale"):
    """scaled = factor · f(score), less the list's best, where f is ln or nothing."""

    factor: float = 1.0  # below 0 for costs
    log: bool = False

    @classmethod
    def fit(cls, lists: Iterable[Sequence[Hypothesis]]) -> ScoreScale:
        """Make the median gap between a list's two best scores one nat.

        Scores that rise down nearly every list are costs. Others that are never negative are
        probabilities or confidences.
        """
        scores = [each for found in lists if len(set(each := [h.score for h in found])) > 1]
        rising = sum(all(a <= b for a, b in pairwise(each)) for each in scores)
        are_costs = rising >= max(MIN_LISTS_OF_COSTS, MIN_SHARE_OF_COSTS * len(scores))
        log = bool(scores) and not are_costs and min(map(min, scores)) >= 0
        unit = cls(-1.0 if are_costs else 1.0, log)
        ranked = (sorted(set(unit._values(each)), reverse=True) for each in scores)
        gaps = [each[0] - each[1] for each in ranked if each[1:]]
        return cls(unit.factor / median(gaps), log) if gaps else unit

    def apply(self, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
        """Rescale a list, and sort it with the best first."""
        values = self._values([h.score for h in hypotheses])
        order = sorted(range(len(values)), key=lambda n: -values[n])
        gaps = ((n, values[order[0]] - values[n]) for n in order)
        return [
            Hypothesis(hypotheses[n].text, -gap if gap < MAX_GAP else -MAX_GAP) for n, gap in gaps
        ]

    def _values(self, scores: Sequence[float]) -> list[float]:
        if self.log and min(scores, default=0) >= 0:
            # A probability of 0 was rounded, so it is taken for a hundredth of the least.
            least = min(filter(None, scores), default=1.0)
            scores = [
                math.log(score) if score else math.log(least) - math.log(100) for score in scores
            ]
        return [self.factor * score for score in scores]
