"""The n-best list as a document: a baseline in Ettelaie et al."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.arrays import Sparse
from dragoman.interfaces import Context
from dragoman_plugins.featurizers.nbest_lists import translations
from dragoman_plugins.featurizers.tfidf import Tfidf, TfidfEncoder


@dataclass
class NbestTfidf:
    """TF-IDF weights of the words in each item's n-best list of translations."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"
    needs_translator: ClassVar[bool] = True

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
