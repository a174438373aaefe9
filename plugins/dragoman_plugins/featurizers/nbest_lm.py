"""Features from Ettelaie et al., "Towards Unsupervised Training of the Classifier-based Speech
Translator". Paraphrases that share no word still share many of their translations.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.clustering import ItemLMs
from dragoman.interfaces import Context, LMBuilder
from dragoman_plugins.featurizers.nbest_lists import translations
from dragoman_plugins.lms.witten_bell import WittenBell


@dataclass
class NbestLM:
    """A small n-gram LM of each item's n-best list of translations."""

    gives: ClassVar[Literal["vectors", "lms"]] = "lms"
    needs_translator: ClassVar[bool] = True

    order: int = 2

    def __post_init__(self) -> None:
        # Lists repeat themselves; Kneser-Ney's discounts separated intents less well on them.
        self._builder = WittenBell(self.order)

    def fit(self, texts: Sequence[str], context: Context) -> NbestLMEncoder:
        """Check that there is a translator. There is nothing to learn."""
        translations([], context)
        return NbestLMEncoder(self._builder, context)


@dataclass
class NbestLMEncoder:
    builder: LMBuilder
    context: Context

    def encode(self, texts: Sequence[str]) -> ItemLMs:
        """Estimate an LM for each text. Only the LMs from one call share a vocabulary."""
        lists = translations(texts, self.context)
        return ItemLMs.of([list(map(self.context.tokenizer, one)) for one in lists], self.builder)
