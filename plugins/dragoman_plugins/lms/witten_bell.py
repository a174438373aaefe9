"""Witten-Bell smoothing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dragoman.arrays import Floats
from dragoman_plugins.lms.smoothing import Smoothing

if TYPE_CHECKING:
    from dragoman.ngram.count import Counts


@dataclass
class WittenBell(Smoothing):
    """Interpolated Witten-Bell, on expected counts."""

    continuation = False

    def discount(self, counts: Counts) -> tuple[Floats, Floats]:
        """P(w | u) = (c(uw) + T(u)·P(w | shorter u)) / (c(u) + T(u)) (Witten and Bell, 1991).

        T(u), the expected number of distinct words after u, is Σ_w P(c(uw) > 0).
        """
        return counts.mean, counts.chance[0]
