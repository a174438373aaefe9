"""Features of an item's n-best list of translations.

From Ettelaie et al., "Towards Unsupervised Training of the Classifier-based Speech Translator".
Paraphrases that share no word still share many of their translations.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.arrays import Sparse
from dragoman.clustering import ItemLMs
from dragoman.errors import DragomanError
from dragoman.interfaces import Context, LMBuilder
from dragoman_plugins.featurizers.tfidf import Tfidf, TfidfEncoder
from dragoman_plugins.lms.witten_bell import WittenBell


@dataclass
class NbestLM:
    """A small n-gram LM of each item's n-best list of translations."""

    gives: ClassVar[Literal["vectors", "lms"]] = "lms"
    needs_translator: ClassVar[bool] = True
    fork_safe = True

    order: int = 2  # of the n-grams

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


@dataclass
class NbestTfidf:
    """TF-IDF weights of the words in each item's n-best list of translations."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"
    needs_translator: ClassVar[bool] = True
    fork_safe = True

    min_df: float | None = 0.0  # drop words found in less than this share of the lists
    max_df: float | None = 1.0  # and in more than this share

    def __post_init__(self) -> None:
        # The stemmer and the stop words would be the source language's, not the lists'.
        self._tfidf = Tfidf(self.min_df, self.max_df, stem=False, stop_words=False)

    def fit(self, texts: Sequence[str], context: Context) -> NbestTfidfEncoder:
        return NbestTfidfEncoder(self._tfidf.fit(_documents(texts, context), context), context)


@dataclass
class NbestTfidfEncoder:
    tfidf: TfidfEncoder
    context: Context

    def encode(self, texts: Sequence[str]) -> Sparse:
        return self.tfidf.encode(_documents(texts, self.context))


def _documents(texts: Sequence[str], context: Context) -> list[str]:
    return ["\n".join(one) for one in translations(texts, context)]


def translations(texts: Sequence[str], context: Context) -> list[list[str]]:
    """Return each text's n-best list, without the scores.

    A text with an empty list stands for itself, so that such texts do not all look alike.
    """
    if context.nbest is None:
        raise DragomanError(
            "This featurizer works on n-best lists, and there is no translator to give them. "
            "Set translator=neural or translator=nbest_file, or choose featurizer=tfidf."
        )
    lists = zip(texts, context.nbest(texts), strict=True)
    return [[hypothesis.text for hypothesis in found] or [text] for text, found in lists]
