"""Kneser-Ney smoothing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dragoman.arrays import Floats
from dragoman_plugins.lms.smoothing import Smoothing

if TYPE_CHECKING:
    from dragoman.ngram.counting import Counts

FALLBACK = np.array([[0.5], [1.0], [1.5]])
# A discount near zero would leave unseen words next to nothing, on the evidence of a few counts.
MIN_DISCOUNT = 0.1


@dataclass
class KneserNey(Smoothing):
    """Interpolated modified Kneser-Ney, on expected counts."""

    continuation = True

    def discount(self, counts: Counts) -> tuple[Floats, Floats]:
        """Discount by P(c = 1)·D₁ + P(c = 2)·D₂ + P(c ≥ 3)·D₃ (Zhang and Chiang, 2014)."""
        cell = counts.member * self.order + counts.length - 1  # a member's n-grams of one length
        d1, d2, d3 = discounts(np.array([np.bincount(cell, p) for p in counts.chance[1:]]))
        seen, once, twice = counts.chance[:3]
        freed = seen * d3[cell] + once * (d1 - d3)[cell] + twice * (d2 - d3)[cell]
        return np.maximum(counts.mean - freed, 0), freed


def discounts(n: Floats) -> Floats:
    """Estimate D_r = r − (r + 1)·Y·n_(r+1)/n_r, with Y = n₁/(n₁ + 2n₂) (Chen and Goodman, 1998).

    Counts of counts n₁ … n₄ [4, cells] give [3, cells]. On small or repetitive text the formula
    is undefined or out of range; such a cell gets fixed discounts.
    """
    r = np.arange(1, 4)[:, None]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        estimate = r - (r + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
    sound = ((estimate >= MIN_DISCOUNT) & (estimate <= r)).all(axis=0)
    return np.where(sound, estimate, FALLBACK)
