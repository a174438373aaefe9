"""Shallow fusion and n-best rescoring with the dialog's language model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.interfaces import Tokenizer
from dragoman.stored import Stored
from dragoman.turn_scorer import TurnScorer


@dataclass(frozen=True)
class Weights(Stored, tag="fusion_weights"):
    """score = the system's own + lm·ln P_LM + word·(words) + unknown·(words scored as `<unk>`).

    All zero is "off".
    """

    lm: float = 0.0
    word: float = 0.0
    unknown: float = 0.0

    @property
    def vector(self) -> Floats:
        return np.array([1, self.lm, self.word, self.unknown])


OFF = Weights()


@dataclass
class Fusion:
    scorer: TurnScorer
    tokenizer: Tokenizer
    weights: Weights

    def features(self, hypotheses: Sequence[Hypothesis]) -> Floats:
        """What `Weights.vector` weighs: [hypotheses, 4]."""
        turns = [self.tokenizer(hypothesis.text) for hypothesis in hypotheses]
        log10_probs, unknown = self.scorer.totals(turns)
        own = [hypothesis.score for hypothesis in hypotheses]
        return np.column_stack([own, np.log(10) * log10_probs, list(map(len, turns)), unknown])


def choose(hypotheses: Sequence[Hypothesis], fusion: Fusion | None) -> str | None:
    """The best of an n-best list; with no fusion, the system's own first."""
    if fusion is None or len(hypotheses) < 2:
        return hypotheses[0].text if hypotheses else None
    return hypotheses[int(np.argmax(fusion.features(hypotheses) @ fusion.weights.vector))].text
