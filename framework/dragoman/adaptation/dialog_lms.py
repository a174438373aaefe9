"""The dialog LMs of a trained model."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dragoman.arpa import binary, joint  # noqa: F401  (define classes that a stored model names)
from dragoman.arrays import Floats
from dragoman.corpus.word_counts import WordCounts
from dragoman.interfaces import LM, Adapter
from dragoman.live.encoding import TextFrontend
from dragoman.ngram import bank  # noqa: F401  (defines the classes that a stored model names)
from dragoman.ngram.text import unigram
from dragoman.stored import Stored


@dataclass
class DialogLMs(Stored, tag="dialog_lms"):
    """An adapter for each language, the clustered one first, and the sub-domains they share."""

    lexicon: TextFrontend
    adapters: dict[str, Adapter]
    prior: Floats
    terms: list[list[str]]  # each sub-domain's top terms
    # By language, for export, whichever of them the policy uses.
    backgrounds: dict[str, LM]
    banks: dict[str, LM]
    word_counts: WordCounts | None = None  # None in a model of format 1
    # By language, for each sub-domain: its common words that stand out, each with a weight.
    keywords: dict[str, list[dict[str, float]]] = field(default_factory=dict)

    @cached_property
    def unigrams(self) -> dict[str, Floats]:
        """Each background's distribution when there is no context."""
        vocabularies = self.lexicon.vocabularies
        return {k: unigram(lm.members, vocabularies[k]) for k, lm in self.backgrounds.items()}

    def weights(self, states: dict[str, Any]) -> Floats | None:
        """Return the sub-domains' weights, from the first language whose adapter has any."""
        found = (adapter.weights(states[lang]) for lang, adapter in self.adapters.items())
        return next((weights for weights in found if weights is not None), None)
