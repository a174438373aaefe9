"""The features that count a hypothesis's n-grams in other texts. G(h) is the set of those."""

from dataclasses import dataclass

import numpy as np
import regex

from dragoman.arrays import Floats, softmax
from dragoman.languages import UNSPACED
from dragoman.reranking import FeatureInput

ORDER = 4  # the longest n-gram; each feature is divided by it
_TOKEN = regex.compile(rf"{UNSPACED}|[\w--{UNSPACED}]+|\S", regex.VERSION1)


@dataclass
class Consensus:
    """Agreement with the rest of the list, as in minimum Bayes risk (Kumar and Byrne, 2004).

    It is Σ_h' P(h') · |G(h) ∩ G(h')|.
    """

    fork_safe = True
    temperature: float = 2.0  # of P, which is a softmax of the system's own scores

    def __post_init__(self) -> None:
        if self.temperature <= 0:
            raise ValueError(f"temperature must be above 0, not {self.temperature}")

    def __call__(self, nbest: FeatureInput) -> Floats:
        scores = np.array([h.score for h in nbest.hypotheses])
        ngrams = [_ngrams(h.text) for h in nbest.hypotheses]
        expected: dict[tuple[str, ...], float] = {}
        for each, posterior in zip(
            ngrams, softmax(scores[None] / self.temperature)[0], strict=True
        ):
            for ngram in each:
                expected[ngram] = expected.get(ngram, 0.0) + posterior
        return np.array([sum(expected[ngram] for ngram in each) for each in ngrams]) / ORDER


@dataclass
class Fuzzy:
    """Agreement with the memory's translations of similar texts (Zhang et al., 2018).

    It sums, over G(h), the similarity of the nearest text whose translation has that n-gram.
    """

    fork_safe = True

    def __call__(self, nbest: FeatureInput) -> Floats:
        nearest = {
            ngram: similarity
            for translation, similarity in sorted(nbest.similar, key=lambda each: each[1])
            for ngram in _ngrams(translation)
        }
        sums = [sum(nearest.get(g, 0.0) for g in _ngrams(h.text)) for h in nbest.hypotheses]
        return np.array(sums) / ORDER


def _ngrams(text: str) -> list[tuple[str, ...]]:
    """List the distinct n-grams in a fixed order, so that sums round alike in every process."""
    tokens = _TOKEN.findall(text)
    spans = ((at, n) for n in range(1, ORDER + 1) for at in range(len(tokens) - n + 1))
    return list(dict.fromkeys(tuple(tokens[at : at + n]) for at, n in spans))
