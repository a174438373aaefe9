"""No adaptation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dragoman.interfaces import Fold, Training
from dragoman.live import Unadapted


@dataclass
class Static:
    """The background LM alone."""

    fork_safe = True

    def tune(self, folds: Sequence[Fold]) -> None:
        return None

    def fit(self, training: Training, settings: None) -> Unadapted:
        return Unadapted(training.baseline)
