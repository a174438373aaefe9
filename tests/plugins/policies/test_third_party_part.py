"""A part of the mixture, written on the public API alone, gives the gate a signal."""

from dataclasses import dataclass

import numpy as np

import dragoman
from dragoman import hookimpl
from dragoman.interfaces import ExpertOutput
from dragoman.live import Unadapted
from dragoman_plugins.policies.gating import Part
from tests.samples import TOPICS, planted
from tests.third_party import installed


@dataclass
class TopicExperts(Unadapted, tag="acme.topics"):
    """A unigram LM for each topic. Only the signal tells which one the dialog is about."""

    unigrams: np.ndarray
    signal: float

    def start(self):
        return np.zeros(len(TOPICS))

    def observe(self, state, said):
        words = {word for tokens in said.tokens.values() for word in tokens}
        return np.maximum(state, [bool(words & set(each.split())) for each in TOPICS.values()])

    def expert_scorer(self, state, speaker):
        return lambda query: ExpertOutput(
            self.unigrams.take(query.words, axis=0, mode="clip"),
            np.tile(self.signal * state, (len(query.tokens), 1)),
        )


@dataclass
class Topics(Part):
    signal: float = 1.0

    def experts(self, training):
        words = [*training.text.vocabulary.words, "any word of one dialog"]
        topical = np.array([[word in each.split() for each in TOPICS.values()] for word in words])
        return TopicExperts(training.background, topical / topical.sum(axis=0), self.signal)


class Hooks:
    @hookimpl
    def register_policy(self, register):
        register("topics", Topics)


def test_the_gate_learns_from_a_third_partys_signal():
    def perplexity(signal):
        others = [
            f"policy.parts.{name}=null" for name in ("likelihood", "turns", "speaker", "cache")
        ]
        part = f"+policy.parts.topics={{name:topics,signal:{signal}}}"
        result = dragoman.run(["k=1", "ablation=false", part, *others], train=planted(150))
        return result.metrics["conditions"]["adapted"]["perplexity"]

    with installed(Hooks()):
        assert perplexity(1) < 0.85 * perplexity(0)
