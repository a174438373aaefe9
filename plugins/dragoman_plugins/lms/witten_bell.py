"""Witten-Bell smoothing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dragoman.arrays import Floats
from dragoman_plugins.lms.smoothing import Smoothing

if TYPE_CHECKING:
    from dragoman.ngram.counting import Counts


@dataclass
class WittenBell(Smoothing):
    """Interpolated Witten-Bell, on expected counts."""

    continuation = False

    def discount(self, counts: Counts) -> tuple[Floats, Floats]:
        """Keep each count, and free one more for each distinct word (Witten and Bell, 1991).

        P(w | u) = (c(uw) + T(u)·P(w | shorter u)) / (c(u) + T(u)).

        T(u), the expected number of distinct words after u, is Σ_w P(c(uw) > 0).
        """
        return counts.mean, counts.chance[0]
