"""The base classes of policies whose parts a learned gate mixes with the background."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import call
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import Adapter, Experts, Fold, Scorer, Speaker, Training
from dragoman.live import Unadapted
from dragoman.ngram import UNK
from dragoman.parallel import parallel_map
from dragoman.registry import has_method
from dragoman_plugins.policies.gating import gate
from dragoman_plugins.policies.gating.experts import (
    AdapterExpert,
    BackgroundExpert,
    ExpertSet,
    side_by_side,
)
from dragoman_plugins.policies.gating.gate import HeldOutOutputs
from dragoman_plugins.policies.gating.network import Network


@dataclass
class GateSettings:
    parts: dict[str, Any]  # of the parts that tune themselves
    outputs: HeldOutOutputs  # of all folds, in order
    gate: Network
    export_weights: Floats


class Gated(ABC):
    """A mixture of experts. Subclasses say what its parts are."""

    @abstractmethod
    def policies(self) -> dict[str, Any]:
        """Return the parts, by name."""

    def tune(self, folds: Sequence[Fold]) -> GateSettings | None:
        if folds:
            self._prefit(folds[0].training)
        plain = {name: p for name, p in self.policies().items() if not has_method(p, "experts")}
        own = {name: policy.tune(folds) for name, policy in plain.items()}

        def score(number: int) -> tuple[HeldOutOutputs | None, HeldOutOutputs | None]:
            fold = folds[number]
            experts = self._expert_set(fold.training, own)
            exported = gate.score_as_exported(experts, fold, gate.EXPORT_WORDS // len(folds))
            return gate.score_next_turns(experts, fold, number << 32), exported

        scored = parallel_map(score, range(len(folds)), "Scoring the folds")
        live, exported = (HeldOutOutputs.concatenate([s[i] for s in scored]) for i in (0, 1))
        if not (live and exported):
            return None
        network = gate.train_gate(live, folds[0].training.seed)
        return GateSettings(own, live, network, gate.constant_weights(exported.examples()[0]))

    def held_out_probabilities(self, settings: GateSettings) -> Floats:
        return gate.mix(settings.gate, settings.outputs.parts)

    def fit(self, training: Training, settings: GateSettings | None) -> Adapter:
        if not settings:  # there was nothing to tune on
            return Unadapted(training.background)
        parts = self._expert_set(training, settings.parts).parts
        return GatedAdapter(parts, settings.gate, settings.export_weights)

    def ablate(self, test: Fold, settings: GateSettings | None) -> dict[str, Floats]:
        if not settings or not test.held_out:
            return {}
        experts = self._expert_set(test.training, settings.parts)
        if not (outputs := gate.score_next_turns(experts, test)):
            return {}

        def without(part: int) -> Floats:
            network = gate.train_gate(settings.outputs.without(part), test.training.seed)
            return gate.mix(network, outputs.without(part).parts)

        names = [f"without {name}" for name in self.policies() if len(self.policies()) > 1]
        ablated = parallel_map(without, range(1, 1 + len(names)), "Ablating")
        weights = gate.constant_weights(settings.outputs.examples()[0])
        constant = side_by_side(outputs.parts).probabilities @ weights
        return {"constant weights": constant, **dict(zip(names, ablated, strict=True))}

    def _prefit(self, training: Training) -> None:
        """Choose k and build its bank, while a worker fits what the parts can without them."""
        parts = [part for part in self.policies().values() if isinstance(part, Part)]
        tasks: list[Callable[[], Any]] = [
            training.subdomain_bank,
            lambda: {repr(part): part.prefitted(training) for part in parts},
        ]
        training.once(Part, dict).update(parallel_map(call, tasks, "Training")[1])

    def _expert_set(self, training: Training, settings: dict[str, Any]) -> ExpertSet:
        counts = np.bincount(training.text.tokens, minlength=len(training.text.vocabulary) + 1)
        first = BackgroundExpert(training.background, np.log1p(counts), training.unigram[UNK])
        parts = self.policies().items()
        return ExpertSet([first, *(_experts(p, training, settings.get(name)) for name, p in parts)])


class Part(Gated):
    """A policy that gives experts to a mixture. On its own it is a mixture of one part."""

    @abstractmethod
    def experts(self, training: Training) -> Experts: ...

    def policies(self) -> dict[str, Any]:
        return {"itself": self}

    def prefit(self, training: Training) -> Any:
        """Fit what needs no sub-domains, for `prefitted`. The result must be picklable."""
        return None

    def prefitted(self, training: Training) -> Any:
        """Return what `prefit` gives, which tuning may have had a worker compute."""
        done: dict[str, Any] = training.once(Part, dict)
        return done.get(repr(self)) or self.prefit(training)


def _experts(policy: Any, training: Training, settings: Any) -> Experts:
    if has_method(policy, "experts"):
        return training.once(repr(policy), lambda: policy.experts(training))
    return AdapterExpert(policy.fit(training, settings))


@dataclass
class GatedAdapter(ExpertSet, tag="gated"):
    """The fitted mixture. An exported LM cannot hold the gate, and gets constant weights."""

    gate: Network
    outlook_weights: Floats

    def scorer(self, state: tuple[Any, ...], speaker: Speaker) -> Scorer:
        scorers = self.expert_scorers(state, speaker)
        return lambda query: gate.mix(self.gate, [score(query) for score in scorers], query.at)

    def outlook(self, state: tuple[Any, ...], speaker: Speaker) -> Scorer:
        scorers = self.expert_scorers(state, speaker)
        return lambda query: (
            side_by_side([score(query) for score in scorers]).probabilities @ self.outlook_weights
        )
