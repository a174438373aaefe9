"""Estimates and queries n-gram LMs.

Estimation is in `counting` and `interpolation`, which import numba and so are not imported here.
"""

from dragoman.ngram.bigrams import Bigrams
from dragoman.ngram.em import best_weights
from dragoman.ngram.ids import ABSENT, BOS, EOS, ROOT, UNK
from dragoman.ngram.query import Query
from dragoman.ngram.text import MARKERS, Text, Vocabulary, unigram

__all__ = [
    "ABSENT",
    "BOS",
    "EOS",
    "MARKERS",
    "ROOT",
    "UNK",
    "Bigrams",
    "Query",
    "Text",
    "Vocabulary",
    "best_weights",
    "unigram",
]
