"""Policies whose parts a learned gate combines with the background."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import Adapter, Scorer
from dragoman.live import Unadapted
from dragoman.ngram.text import UNK
from dragoman.progress import track
from dragoman.roles import Speaker
from dragoman_plugins.policies import gate
from dragoman_plugins.policies.experts import Experts, Single, joined
from dragoman_plugins.policies.network import Network
from dragoman_plugins.policies.panel import Panel, Situation

if TYPE_CHECKING:
    from dragoman.training import Fold, Training


@dataclass
class Settings:
    parts: dict[str, Any]  # of the parts that tune themselves
    record: gate.Record
    gate: Network
    outlook: Floats


class Gated(ABC):
    @abstractmethod
    def policies(self) -> dict[str, Any]:
        """The parts, by name."""

    def tune(self, folds: Sequence[Fold]) -> Settings | None:
        plain = {name: p for name, p in self.policies().items() if not isinstance(p, Part)}
        own = {name: policy.tune(folds) for name, policy in plain.items()}
        panels = [(self._panel(fold.training, own), fold) for fold in folds]
        record = gate.Record.of((p, gate.next_turns(p, fold)) for p, fold in panels)
        share = gate.OUTLOOK_WORDS // max(len(folds), 1)
        later = gate.Record.of((p, gate.later_turns(p, fold, share)) for p, fold in panels)
        if not (record and later):
            return None
        network = gate.learn(record, folds[0].training.whole.pipeline.seed)
        return Settings(own, record, network, gate.constant_weights(later))

    def fit(self, training: Training, settings: Settings | None) -> Adapter:
        if not settings:  # there was nothing to tune on
            return Unadapted(training.background)
        parts = self._panel(training, settings.parts).parts
        return GatedAdapter(parts, settings.gate, settings.outlook)

    def ablate(self, test: Fold, settings: Settings | None) -> dict[str, Floats]:
        if not settings or not test.held_out:
            return {}
        panel = self._panel(test.training, settings.parts)
        if not (record := gate.Record.of([(panel, gate.next_turns(panel, test))])):
            return {}
        seed, names = test.training.whole.pipeline.seed, list(self.policies())
        constant = joined(record.parts).probabilities @ gate.constant_weights(settings.record)
        results: dict[str, Floats] = {"constant weights": constant}
        for number, name in enumerate(track(names if len(names) > 1 else [], "Ablating"), 1):
            network = gate.learn(settings.record.without(number), seed)
            results[f"without {name}"] = gate.mix(
                network, record.without(number).parts, slice(None)
            )
        return results

    def _panel(self, training: Training, settings: dict[str, Any]) -> Panel:
        counts = np.bincount(training.text.tokens, minlength=len(training.text.vocabulary) + 1)
        situation = Situation(training.background, np.log1p(counts), training.unigram[UNK])
        parts = self.policies().items()
        return Panel([situation, *(_experts(p, training, settings.get(name)) for name, p in parts)])


class Part(Gated):
    """A policy made of experts. On its own it is a mixture of one part."""

    @abstractmethod
    def experts(self, training: Training) -> Experts: ...

    def policies(self) -> dict[str, Any]:
        return {"itself": self}


def _experts(policy: Any, training: Training, settings: Any) -> Experts:
    if isinstance(policy, Part):
        return training.once(repr(policy), lambda: policy.experts(training))
    return Single(policy.fit(training, settings))


@dataclass
class GatedAdapter(Panel, tag="gated"):
    gate: Network
    outlook_weights: Floats

    def scorer(self, state: tuple[Any, ...], speaker: Speaker) -> Scorer:
        advisers = self.advisers(state, speaker)
        return lambda query: gate.mix(self.gate, [advise(query) for advise in advisers], query.at)

    def outlook(self, state: tuple[Any, ...], speaker: Speaker) -> Scorer:
        advisers = self.advisers(state, speaker)
        return lambda query: (
            joined([a(query) for a in advisers]).probabilities @ self.outlook_weights
        )
