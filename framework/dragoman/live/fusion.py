"""Shallow fusion and n-best rescoring with the dialog's language model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.interfaces import Tokenizer, Weights
from dragoman.live.turn_scorer import TurnScorer

OFF = Weights()


@dataclass
class LMFusion:
    """One turn's LMs, and their weights."""

    scorer: TurnScorer
    tokenizer: Tokenizer
    weights: Weights
    external_lm: Callable[[list[str]], Sequence[float] | Floats] | None = None
    external_scores: dict[str, float] = field(default_factory=dict)  # those known so far

    def features(self, hypotheses: Sequence[Hypothesis]) -> Floats:
        """Compute what `Weights.vector` weighs: [hypotheses, 4]."""
        turns = [self.tokenizer(hypothesis.text) for hypothesis in hypotheses]
        log10_probs, unknown = self.scorer.totals(turns)
        own = [hypothesis.score for hypothesis in hypotheses]
        return np.column_stack([own, np.log(10) * log10_probs, list(map(len, turns)), unknown])

    def external(self, hypotheses: Sequence[Hypothesis]) -> Floats:
        """Give the external LM's score for each hypothesis, or zeros if none knows the language."""
        new = [*dict.fromkeys(h.text for h in hypotheses if h.text not in self.external_scores)]
        if self.external_lm and new:
            try:
                scores = np.asarray(self.external_lm(new), float)
            except UnsupportedLanguage:
                scores = np.zeros(len(new))
            if scores.shape != (len(new),) or not np.isfinite(scores).all():
                raise DragomanError("The external LM must give one finite score for each text.")
            self.external_scores |= zip(new, scores.tolist(), strict=True)
        return np.array([self.external_scores.get(h.text, 0.0) for h in hypotheses])
