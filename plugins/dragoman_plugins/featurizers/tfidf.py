"""TF-IDF, as in Stallard et al., "Incremental Dialog Clustering for Speech-to-Speech Translation".

One weight for each term: its count in the text, times its inverse document frequency.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import ClassVar, Literal

import numpy as np
import scipy
from propcache.api import cached_property

from dragoman.arrays import Floats, Mask, Sparse
from dragoman.interfaces import Context, Tokenizer
from dragoman.stored import Stored
from dragoman_plugins.featurizers.analyzer import Analyzer
from dragoman_plugins.options import check_at_least

# A term in this few items is not common, however few items there are.
_MIN_DF_CEILING = 5
_MAX_UTTERANCE_TOKENS = 20  # tokens in the median item, at the most


@dataclass
class Tfidf:
    """TF-IDF weights of stemmed words, without stop words and the rarest and commonest terms."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"
    fork_safe = True

    # Null means the paper's setting for dialogs, and no filter for items as short as utterances.
    min_df: float | None = None  # drop terms found in less than this share of the items
    max_df: float | None = None  # and in more than this share
    min_terms: int = 0  # items with fewer remaining tokens take no part in clustering
    stem: bool = True  # whether words are stemmed
    stop_words: bool | None = None  # whether they are dropped; null drops them from dialogs alone

    def __post_init__(self) -> None:
        if not 0 <= (self.min_df or 0) <= (1 if self.max_df is None else self.max_df) <= 1:
            raise ValueError(
                "min_df and max_df are shares of the items, with 0 <= min_df <= max_df <= 1, "
                f"not {self.min_df} and {self.max_df}"
            )
        check_at_least(0, min_terms=self.min_terms)

    def fit(self, texts: Sequence[str], context: Context) -> TfidfEncoder:
        """Choose the terms. One in df of n items has idf = ln((n + 1)/df), which is positive."""
        long = (
            np.median([len(context.tokenizer(text)) for text in texts[:1000]] or [0])
            > _MAX_UTTERANCE_TOKENS
        )
        chosen = self.min_df, self.max_df, self.stop_words
        # A small corpus has few sub-domains, and the paper's ceiling would cut their very terms.
        ceiling = max(0.15, min(0.5, 25 / max(len(texts), 1)))
        usual = (0.002, ceiling, True) if long else (0.0, 1.0, False)
        min_df, max_df, stop = (u if c is None else c for c, u in zip(chosen, usual, strict=True))
        analyzer = Analyzer(context.lang, self.stem, bool(stop))
        analyses: dict[str, list[str]] = {}
        frequencies: Counter[str] = Counter()
        items = []
        for text in texts:
            frequencies.update(tokens := context.tokenizer(text))
            words = set(tokens)
            analyses.update({word: analyzer(word) for word in words.difference(analyses)})
            items.append(tuple(set(chain.from_iterable(map(analyses.__getitem__, words)))))
        df = Counter(chain.from_iterable(items))
        # No word gives the empty term, so it stands in as a column of zeros.
        terms = sorted(_vocabulary(items, df, min_df, max_df)) or [""]
        idf = np.log([(len(texts) + 1) / max(df[term], 1) for term in terms]).astype(np.float32)
        columns = _numbered(terms)
        known = {word: _columns(analyses[word], columns) for word, _ in frequencies.most_common()}
        return TfidfEncoder(context.tokenizer, analyzer, terms, idf, known, self.min_terms)


def _vocabulary(
    items: list[tuple[str, ...]], df: Counter[str], min_df: float, max_df: float
) -> set[str]:
    """Return the terms within the limits. Limits that would leave most items blank are lifted."""
    least, most = min_df * len(items), max(max_df * len(items), _MIN_DF_CEILING)
    nonempty = sum(map(bool, items))
    for ceiling in most, len(items):
        # The slack keeps a term that is exactly on a limit, whichever way the product rounds.
        kept = {term for term, count in df.items() if least - 1e-9 <= count <= ceiling + 1e-9}
        if 2 * sum(not kept.isdisjoint(item) for item in items) >= nonempty:
            return kept
    return set(df)


@dataclass
class TfidfEncoder(Stored, tag="tfidf"):
    """Fitted TF-IDF.

    `known` holds every training word's columns, the commonest word first, so that only a new word
    needs the stemmer.
    """

    tokenizer: Tokenizer
    analyzer: Analyzer
    terms: list[str]
    idf: Floats
    known: dict[str, list[int]]
    min_terms: int

    def encode(self, texts: Sequence[str]) -> Sparse:
        """Return tf·idf [texts, terms]. Rows are not normalised, so turns add up to a dialog."""
        indices: list[int] = []
        counts: list[int] = []
        ends = [0]
        for text in texts:
            row = self._count(text)
            present = sorted(row)
            indices += present
            counts += map(row.__getitem__, present)
            ends.append(len(indices))
        columns = np.array(indices, np.int32)
        weights = np.array(counts, np.float32) * self.idf[columns]
        return scipy.sparse.csr_array(
            (weights, columns, np.array(ends, np.int32)), shape=(len(texts), len(self.terms))
        )

    def clusterable(self, texts: Sequence[str]) -> Mask:
        least = max(self.min_terms, 1)
        return np.array([sum(self._count(text).values()) >= least for text in texts], bool)

    def known_share(self, texts: Sequence[str]) -> Floats:
        """Return the share of each text's words that training has, in this form or another."""
        shares = np.ones(len(texts))
        for row, text in enumerate(texts):
            words = self.tokenizer(text)
            new = (_analyze_new(self.analyzer, word) for word in words if word not in self.known)
            unseen = sum(any(term not in self._term_columns for term in terms) for terms in new)
            shares[row] -= unseen / max(len(words), 1)
        return shares

    @cached_property
    def spellings(self) -> list[str]:
        """For each term, the commonest word that gives it and no other, for people to read."""
        words = {
            columns[0]: word for word, columns in reversed(self.known.items()) if len(columns) == 1
        }
        return [words.get(column, term) for column, term in enumerate(self.terms)]

    def _count(self, text: str) -> dict[int, int]:
        counts: dict[int, int] = {}
        known = self.known.get
        for word in self.tokenizer(text):
            columns = known(word)
            if columns is None:
                columns = _columns(_analyze_new(self.analyzer, word), self._term_columns)
            for column in columns:
                counts[column] = counts.get(column, 0) + 1
        return counts

    @cached_property
    def _term_columns(self) -> dict[str, int]:
        return _numbered(self.terms)


# Bounded, because a server meets new words for as long as it runs.
_analyze_new = lru_cache(maxsize=1 << 15)(Analyzer.__call__)


def _numbered(terms: list[str]) -> dict[str, int]:
    return {term: column for column, term in enumerate(terms)}


def _columns(terms: list[str], columns: dict[str, int]) -> list[int]:
    return [columns[term] for term in terms if term in columns]
