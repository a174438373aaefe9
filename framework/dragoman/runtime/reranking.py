"""Reranks a turn's translations by a linear model of the LM, the memory and their consensus."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from dragoman.arrays import Floats, softmax
from dragoman.data import Hypothesis
from dragoman.languages.scripts import UNSPACED
from dragoman.live.fusion import LMFusion
from dragoman.memory.memory import Match
from dragoman.stored import Stored

FEATURES = "lm", "word", "unknown", "external", "consensus", "fuzzy"
ORDER = 4
TEMPERATURE = 2.0  # of the posterior over the list
_TOKEN = regex.compile(rf"{UNSPACED}|[\w--{UNSPACED}]+|\S", regex.VERSION1)


@dataclass
class Reranker(Stored, tag="reranker"):
    """score = the translator's own + Σ weight · feature."""

    n: int  # the size of the lists that it was tuned on
    weights: dict[str, float]  # by the names in FEATURES

    def scores(self, table: Floats) -> list[float]:
        """Score each hypothesis, from the table that `features` gives."""
        return (table @ np.array([1, *(self.weights.get(name, 0) for name in FEATURES)])).tolist()


def features(
    hypotheses: Sequence[Hypothesis], matches: Sequence[Match], fusion: LMFusion | None
) -> Floats:
    """Compute the translator's score and then `FEATURES`: [hypotheses, 7].

    With G(h) a hypothesis's n-grams up to `ORDER`, and each sum divided by `ORDER`:
    consensus = Σ_h' P(h') · |G(h) ∩ G(h')|, as in minimum Bayes risk (Kumar and Byrne, 2004);
    fuzzy = Σ_g the similarity of the nearest match whose translation has g (Zhang et al., 2018).
    """
    scores = np.array([h.score for h in hypotheses])
    ngrams = [_ngrams(h.text) for h in hypotheses]
    posterior = softmax(scores[None] / TEMPERATURE)[0]
    consensus = np.array([[len(a & b) for b in ngrams] for a in ngrams]) @ posterior
    nearest = {
        ngram: match.similarity
        for match in sorted(matches, key=lambda match: match.similarity)
        for ngram in _ngrams(match.translation or "")
    }
    fuzzy = np.array([sum(nearest.get(ngram, 0) for ngram in sorted(each)) for each in ngrams])
    of_lms = np.zeros((len(hypotheses), 4))
    if fusion:
        of_lms = np.column_stack([fusion.features(hypotheses)[:, 1:], fusion.external(hypotheses)])
    return np.column_stack([scores, of_lms, consensus / ORDER, fuzzy / ORDER])


def _ngrams(text: str) -> set[tuple[str, ...]]:
    tokens = _TOKEN.findall(text)
    spans = ((at, n) for n in range(1, ORDER + 1) for at in range(len(tokens) - n + 1))
    return {tuple(tokens[at : at + n]) for at, n in spans}
