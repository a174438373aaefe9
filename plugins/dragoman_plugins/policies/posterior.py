"""Weights the sub-domains by the dialog's features so far (Stallard, Tsakalidis and Saleem)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dragoman.arrays import Floats, dense, softmax
from dragoman.interfaces import EncodedTurn, Encoder, Fold, Placer, Training
from dragoman_plugins.options import check_between
from dragoman_plugins.policies.interpolation import HeldOutRatios, Interpolated, tune_weight

DECAYS = (1.0, 0.8, 0.6, 0.4)


class PosteriorSettings(NamedTuple):
    weight: float
    sharpness: float  # the inverse temperature, on cosines
    decay: float


@dataclass
class Posterior:
    """Weights the sub-domains by how near the dialog so far is to each.

    Weights come from the cosines to the clusters' means, at a tuned temperature.
    """

    fork_safe = True

    weight: float | None = None  # the sub-domains' share against the background; null tunes it
    decay: float | None = None  # what is left of earlier turns after each new one; null tunes it
    clusterer_posteriors: bool = False  # take a clusterer's own posteriors, if it has any

    def __post_init__(self) -> None:
        check_between(0, 1, weight=self.weight, decay=self.decay)

    def tune(self, folds: Sequence[Fold]) -> PosteriorSettings:
        """Hill-climb in sharpness for each decay, and lower the decay while that pays."""
        best, most = PosteriorSettings(self.weight or 0.0, 16.0, self.decay or 1.0), -np.inf
        adapters = [self.fit(fold.training, best) for fold in folds]
        held_out = [HeldOutRatios(*pair) for pair in zip(folds, adapters, strict=True)]
        for decay in DECAYS if self.decay is None else [self.decay]:
            adapters = [replace(adapter, decay=decay) for adapter in adapters]
            gain, weight, sharpness = self._tune_sharpness(held_out, adapters, best.sharpness)
            if gain <= most:
                break
            best, most = PosteriorSettings(weight, sharpness, decay), gain
        return best

    def _tune_sharpness(
        self, held_out: list[HeldOutRatios], adapters: list[PosteriorAdapter], sharpness: float
    ) -> tuple[float, float, float]:
        """Return the best gain near `sharpness`, with its weight and its sharpness."""
        folds = [(h, a, h.states(a)) for h, a in zip(held_out, adapters, strict=True)]

        def trial(value: float) -> tuple[float, float, float]:
            ratios = [h.mixed(replace(a, sharpness=value).all_weights(s)) for h, a, s in folds]
            return *tune_weight(held_out, ratios, self.weight), value

        best = trial(sharpness)
        for step in (2**0.5, 2**-0.5):
            while 1 <= best[2] * step <= 1024 and (tried := trial(best[2] * step))[0] > best[0]:
                best = tried
        return best

    def fit(self, training: Training, settings: PosteriorSettings) -> PosteriorAdapter:
        found = training.subdomains()
        own = found.placer if self.clusterer_posteriors else None
        return PosteriorAdapter(
            training.background,
            training.subdomain_bank(),
            settings.weight,
            dict(found.encoders),
            dict(found.centroids) | ({found.lang: own} if own else {}),
            found.lang if own else None,
            settings.sharpness,
            settings.decay,
        )


class DialogVector(NamedTuple):
    """The decayed features of one language's turns, and their cluster scores."""

    vector: Floats  # the sum of their features
    length: float
    logits: Floats


@dataclass
class PosteriorAdapter(Interpolated, tag="posterior"):
    """The fitted policy. A turn counts in the clustered language if it can, else in its own."""

    encoders: dict[str, Encoder]  # the clustered language first
    placers: dict[str, Placer]
    untempered: str | None  # the language whose placer is the clusterer's own
    sharpness: float
    decay: float

    def start(self) -> dict[str, DialogVector]:
        return {}

    def observe(self, state: dict[str, DialogVector], said: EncodedTurn) -> dict[str, DialogVector]:
        lang = next(lang for lang in self.encoders if lang in said.texts)
        vector = dense(self.encoders[lang].encode([said.texts[lang]]))
        if not vector.any():
            return state
        if lang in state:
            vector = vector + self.decay * state[lang].vector
        length = float(np.linalg.norm(vector))
        logits = self.placers[lang].logits(vector / length)[0].astype(float)
        earlier = {other: e._replace(length=self.decay * e.length) for other, e in state.items()}
        return earlier | {lang: DialogVector(vector, length, logits)}

    def weights(self, state: dict[str, DialogVector]) -> Floats | None:
        if not state:
            return None
        weights = sum(
            e.length * softmax(e.logits * (1 if lang == self.untempered else self.sharpness))
            for lang, e in state.items()
        )
        return weights / np.sum(weights)

    def all_weights(self, states: Sequence[dict[str, DialogVector]]) -> Floats:
        """Return weights [states, k], with a zero row where nothing is known."""
        rows = np.zeros((len(states), self.bank.size))
        for row, state in zip(rows, states, strict=True):
            if state:
                row[:] = self.weights(state)
        return rows
