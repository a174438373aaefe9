"""Classification that ignores word order."""

from dataclasses import dataclass

from dragoman.interfaces import Examples
from dragoman_plugins.classifiers.lm import LikelihoodRanker
from dragoman_plugins.lms.witten_bell import WittenBell


@dataclass
class BagOfWords:
    """Naive Bayes: a smoothed unigram model for each concept."""

    def fit(self, examples: Examples) -> LikelihoodRanker:
        return LikelihoodRanker.of(examples, WittenBell(order=1))
