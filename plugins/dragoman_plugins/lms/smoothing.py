"""The base class of smoothing methods, which differ only in their discounts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from dragoman.arrays import Floats, Sparse
from dragoman.interfaces import LM
from dragoman.ngram import Text
from dragoman_plugins.options import check_between

if TYPE_CHECKING:
    from dragoman.ngram.counting import Counts


@dataclass
class Smoothing(ABC):
    continuation: ClassVar[bool]
    # A text's banks share its index, where each that came from a cache would have its own.
    cacheable: ClassVar[bool] = False
    fork_safe = True

    order: int = 3  # the longest n-gram, from 1 to 6

    def __post_init__(self) -> None:
        check_between(1, 6, order=self.order)

    @abstractmethod
    def discount(self, counts: Counts) -> tuple[Floats, Floats]:
        """Return the mass that each entry keeps, and the mass that it frees for back-off."""

    def build(self, text: Text, memberships: Sparse, base: Floats) -> LM:
        from dragoman.ngram.counting import count
        from dragoman.ngram.interpolation import interpolate

        counts = count(text, memberships, self.order, self.continuation)
        return interpolate(counts, *self.discount(counts), base)
