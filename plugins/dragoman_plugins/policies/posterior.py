"""Weights from the dialog's features so far: the method of Stallard, Tsakalidis and Saleem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dragoman.arrays import Floats, dense, softmax
from dragoman.interfaces import Encoder, Placer
from dragoman.live import Said
from dragoman_plugins.policies.interpolation import (
    HeldOut,
    Interpolated,
    best_weight,
    check_weight,
)

if TYPE_CHECKING:
    from dragoman.training import Fold, Training

SHARPNESS = 2.0 ** np.arange(1, 8, 0.5)  # inverse temperatures to try, on cosines


class Settings(NamedTuple):
    weight: float
    sharpness: float


@dataclass
class Posterior:
    """Weights the sub-domains by how near the dialog so far is to each.

    `weight` is the sub-domains' share against the background; null tunes it. Weights come from
    the cosines to the clusters' means, at a tuned temperature. With `clusterer_posteriors`, a
    clusterer that has posteriors of its own gives them as they are.
    """

    weight: float | None = None
    clusterer_posteriors: bool = False

    def __post_init__(self) -> None:
        check_weight(self.weight)

    def tune(self, folds: Sequence[Fold]) -> Settings:
        untuned = Settings(0.0, 1.0)
        adapters = [self.fit(fold.training, untuned) for fold in folds]
        held_out = [HeldOut(*pair) for pair in zip(folds, adapters, strict=True)]
        trials = []
        for sharpness in SHARPNESS:
            ratios = [
                each.mixed(replace(adapter, sharpness=sharpness).all_weights(each.states))
                for each, adapter in zip(held_out, adapters, strict=True)
            ]
            gain, weight = best_weight(held_out, ratios, self.weight)
            trials.append((gain, Settings(weight, float(sharpness))))
        # Where nothing gains, a middling temperature still gives weights worth showing.
        return max(trials, key=lambda trial: (trial[0], -abs(trial[1].sharpness - 16)))[1]

    def fit(self, training: Training, settings: Settings) -> PosteriorAdapter:
        found = training.whole.subdomains()
        own = found.placer if self.clusterer_posteriors else None
        return PosteriorAdapter(
            training.background,
            training.subdomain_bank(),
            settings.weight,
            {lang: features.encoder for lang, features in found.features.items()},
            dict(found.centroids) | ({found.lang: own} if own else {}),
            found.lang if own else None,
            settings.sharpness,
        )


class Evidence(NamedTuple):
    """What the turns heard in one language say."""

    vector: Floats  # the sum of their features
    length: float
    logits: Floats


@dataclass
class PosteriorAdapter(Interpolated, tag="posterior"):
    """A turn counts in the clustered language if it can, and otherwise in its own."""

    encoders: dict[str, Encoder]  # the clustered language first
    placers: dict[str, Placer]
    untempered: str | None  # the language whose placer is the clusterer's own
    sharpness: float

    def start(self) -> dict[str, Evidence]:
        return {}

    def observe(self, state: dict[str, Evidence], said: Said) -> dict[str, Evidence]:
        lang = next(lang for lang in self.encoders if lang in said.texts)
        vector = dense(self.encoders[lang].encode([said.texts[lang]]))
        if not vector.any():
            return state
        if lang in state:
            vector = vector + state[lang].vector
        length = float(np.linalg.norm(vector))
        logits = self.placers[lang].logits(vector / length)[0].astype(float)
        return state | {lang: Evidence(vector, length, logits)}

    def weights(self, state: dict[str, Evidence]) -> Floats | None:
        if not state:
            return None
        weights = sum(
            e.length * softmax(e.logits * (1 if lang == self.untempered else self.sharpness))
            for lang, e in state.items()
        )
        return weights / np.sum(weights)

    def all_weights(self, states: Sequence[dict[str, Evidence]]) -> Floats:
        """[states, k], with a zero row where nothing is known."""
        rows = np.zeros((len(states), self.bank.size))
        for row, state in zip(rows, states, strict=True):
            if state:
                row[:] = self.weights(state)
        return rows
