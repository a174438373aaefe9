"""The features that the dialog's LMs give. A recogniser's own search uses the first three too."""

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats
from dragoman.reranking import FeatureInput


@dataclass
class LogProbability:
    """The natural log of a hypothesis's probability under the adapted LM."""

    fork_safe = True

    def __call__(self, nbest: FeatureInput) -> Floats:
        return nbest.lm_scores[:, 0]


@dataclass
class Words:
    """The number of words, which offsets an LM's liking for short hypotheses."""

    fork_safe = True

    def __call__(self, nbest: FeatureInput) -> Floats:
        return nbest.lm_scores[:, 1]


@dataclass
class Unknown:
    """The number of words that the adapted LM scores as `<unk>`."""

    fork_safe = True

    def __call__(self, nbest: FeatureInput) -> Floats:
        return nbest.lm_scores[:, 2]


@dataclass
class External:
    """The external LM's score, if the model has one for the language."""

    fork_safe = True

    def __call__(self, nbest: FeatureInput) -> Floats:
        if not nbest.lms:
            return np.zeros(len(nbest.hypotheses))
        return nbest.lms.external(nbest.hypotheses)
