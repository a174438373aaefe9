"""The dialog LMs of a trained model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from dragoman.arpa import binary, joint  # noqa: F401  (define classes that a stored model names)
from dragoman.arrays import Floats
from dragoman.corpus.word_counts import WordCounts
from dragoman.interfaces import LM, Adapter
from dragoman.live.encoding import TextFrontend
from dragoman.ngram.bank import Bank
from dragoman.ngram.bigrams import Bigrams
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
    word_counts: WordCounts
    # By language, for each sub-domain: its common words that stand out, each with a weight.
    keywords: dict[str, list[dict[str, float]]] = field(default_factory=dict)
    phrases: dict[str, dict[str, str]] = field(default_factory=dict)  # by language and keyword

    def bigrams(self, lang: str) -> Bigrams:
        """Tabulate a background on the training text's bigrams, when first asked."""
        if lang not in (made := vars(self).setdefault("_bigrams", {})):
            size, own = len(self.lexicon.vocabularies[lang]), self.banks[lang]
            seen = own.index if isinstance(own, Bank) else None
            made[lang] = Bigrams.of(self.backgrounds[lang].members, size, seen)
        return made[lang]

    def is_within(self, texts: Iterable[str]) -> bool:
        """Tell whether the texts have every word of the vocabularies."""
        distinct = set(texts)
        for lang, vocabulary in self.lexicon.vocabularies.items():
            tokenizer = self.lexicon.tokenizer_for(lang)
            if vocabulary.ids.keys() - {word for text in distinct for word in tokenizer(text)}:
                return False
        return True

    def weights(self, states: dict[str, Any]) -> Floats | None:
        """Return the sub-domains' weights, from the first language whose adapter has any."""
        found = (adapter.weights(states[lang]) for lang, adapter in self.adapters.items())
        return next((weights for weights in found if weights is not None), None)
