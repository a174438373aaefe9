"""Keeps confidence intervals within the values that a figure can have."""

from __future__ import annotations

import math
from dataclasses import dataclass

from scipy.special import expit, logit

MIN_SPREAD = 1e-9  # resamples that differ by less differ by rounding alone
MAX_EXPONENT = 700  # of e, for a power that is finite


@dataclass(frozen=True)
class Bounds:
    """A figure's range. Intervals are on the scale log(x − low), or logit if `high` is finite."""

    low: float
    high: float = math.inf

    def stretch(self, value: float, end: float, factor: float) -> float:
        """Return the point that is `factor` times as far from `value` as `end` is, on the scale."""
        if not self._inside(value) or not self._inside(end):
            return self._clip(value + factor * (end - value))
        start = self._to_scale(value)
        return self._from_scale(start + factor * (self._to_scale(end) - start))

    def around(self, value: float, half: float) -> tuple[float, float]:
        """Return the interval value ± half, carried over to the scale by the delta method."""
        if not self._inside(value):
            return self._clip(value - half), self._clip(value + half)
        start, step = (
            self._to_scale(value),
            half / (value - self.low) + half / (self.high - value),
        )
        return self._from_scale(start - step), self._from_scale(start + step)

    def of_difference(self) -> Bounds | None:
        """Return the bounds of the difference between two such figures, if it has any."""
        span = self.high - self.low
        return Bounds(-span, span) if span < math.inf else None

    def _inside(self, x: float) -> bool:
        return self.low + MIN_SPREAD < x < self.high - MIN_SPREAD

    def _clip(self, x: float) -> float:
        return min(max(x, self.low), self.high)

    def _to_scale(self, x: float) -> float:
        if self.high == math.inf:
            return math.log(x - self.low)
        return float(logit((x - self.low) / (self.high - self.low)))

    def _from_scale(self, y: float) -> float:
        if self.high == math.inf:
            return self.low + math.exp(min(y, MAX_EXPONENT))
        return self.low + (self.high - self.low) * float(expit(y))


CHANGE, SHARE = Bounds(-1), Bounds(0, 1)
# Insertions can take an error rate past 100%.
OF_FIGURE = {
    "perplexity": Bounds(1),
    "wer": Bounds(0),
    "ter": Bounds(0),
    "bleu": Bounds(0, 100),
    "chrf": Bounds(0, 100),
}
