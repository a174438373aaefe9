"""Fixed sub-domain weights: the control of Stallard, Tsakalidis and Saleem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dragoman.arrays import Floats
from dragoman.interfaces import Fold, Training
from dragoman_plugins.options import check_between
from dragoman_plugins.policies.interpolation import HeldOutRatios, Interpolated, tune_weight


@dataclass
class Prior:
    """Weights the sub-domains by their shares of the training data, whatever is said."""

    fork_safe = True

    weight: float | None = None  # the sub-domains' share against the background; null tunes it

    def __post_init__(self) -> None:
        check_between(0, 1, weight=self.weight)

    def tune(self, folds: Sequence[Fold]) -> float:
        if self.weight is not None:
            return self.weight
        adapters = [self.fit(fold.training, 0.0) for fold in folds]
        held_out = [HeldOutRatios(*pair) for pair in zip(folds, adapters, strict=True)]
        ratios = [h.ratios @ a.prior for h, a in zip(held_out, adapters, strict=True)]
        return tune_weight(held_out, ratios, None)[1]

    def fit(self, training: Training, settings: float) -> PriorAdapter:
        prior = training.subdomains().prior
        return PriorAdapter(training.background, training.subdomain_bank(), settings, prior)


@dataclass
class PriorAdapter(Interpolated, tag="prior"):
    prior: Floats

    def weights(self, state: Any) -> Floats:
        return self.prior
