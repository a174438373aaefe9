"""The values that a figure can have, and a scale on which an interval cannot leave them."""

from __future__ import annotations

import math
from dataclasses import dataclass

from scipy.special import expit, logit

MIN_SPREAD = 1e-9  # resamples that differ by less differ by rounding alone
MAX_EXPONENT = 700  # of e, for a power that is finite


@dataclass(frozen=True)
class Bounds:
    """The scale is log(x − least), or the logit where there is a greatest value too."""

    least: float
    most: float = math.inf

    def stretch(self, value: float, end: float, factor: float) -> float:
        """The point that is `factor` times as far from `value` as `end` is, on the scale."""
        if not self._inside(value) or not self._inside(end):
            return self._clip(value + factor * (end - value))
        start = self._to_scale(value)
        return self._from_scale(start + factor * (self._to_scale(end) - start))

    def around(self, value: float, half: float) -> tuple[float, float]:
        """The interval value ± half, carried over to the scale by the delta method."""
        if not self._inside(value):
            return self._clip(value - half), self._clip(value + half)
        start, step = (
            self._to_scale(value),
            half / (value - self.least) + half / (self.most - value),
        )
        return self._from_scale(start - step), self._from_scale(start + step)

    def of_difference(self) -> Bounds | None:
        """The bounds of the difference between two such figures, if it has any."""
        span = self.most - self.least
        return Bounds(-span, span) if span < math.inf else None

    def _inside(self, x: float) -> bool:
        return self.least + MIN_SPREAD < x < self.most - MIN_SPREAD

    def _clip(self, x: float) -> float:
        return min(max(x, self.least), self.most)

    def _to_scale(self, x: float) -> float:
        if self.most == math.inf:
            return math.log(x - self.least)
        return float(logit((x - self.least) / (self.most - self.least)))

    def _from_scale(self, y: float) -> float:
        if self.most == math.inf:
            return self.least + math.exp(min(y, MAX_EXPONENT))
        return self.least + (self.most - self.least) * float(expit(y))


CHANGE, SHARE = Bounds(-1), Bounds(0, 1)
# Insertions can take an error rate past 100%.
OF_FIGURE = {
    "perplexity": Bounds(1),
    "wer": Bounds(0),
    "ter": Bounds(0),
    "bleu": Bounds(0, 100),
    "chrf": Bounds(0, 100),
}
