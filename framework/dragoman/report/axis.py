"""Chart axes and their ticks."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass
class Axis:
    title: str
    low: float
    high: float
    ticks: list[tuple[float, str]]

    @classmethod
    def over(
        cls, values: Iterable[float], title: str = "", percent: bool = False, steps: int = 5
    ) -> Axis:
        """Return an axis that covers `values`, with about `steps` intervals between round ticks."""
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        if math.isclose(low, high, abs_tol=1e-9):
            margin = abs(low) / 10 if abs(low) > 1e-9 else 0.1
            low, high = low - margin, high + margin
        rough = (high - low) / steps
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * m for m in (1, 2, 5, 10) if unit * m >= rough * 0.999)
        first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
        scale, sign = (100, "%") if percent else (1, "")
        digits = max(-math.floor(math.log10(step * scale) + 1e-6), 0)
        ticks = [
            (i * step, f"{i * step * scale:,.{digits}f}{sign}".replace("-", "−"))
            for i in range(first, last + 1)
        ]
        return cls(title, first * step, last * step, ticks)

    @classmethod
    def of_groups(cls, names: list[str], title: str) -> Axis:
        """Return a categorical axis, with group i at position i."""
        return cls(title, -0.5, len(names) - 0.5, list(enumerate(names)))

    def at(self, value: float) -> float:
        """Return the position of `value`, in per cent of the axis's length."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)
