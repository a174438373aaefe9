"""Estimates and queries n-gram LMs.

Estimation is in `counting` and `interpolation`, which import numba and so are not imported here.
"""

from dragoman.ngram.bigrams import Bigrams
from dragoman.ngram.em import best_weights
from dragoman.ngram.index import ABSENT, ROOT
from dragoman.ngram.text import BOS, EOS, MARKERS, UNK, Query, Text, Vocabulary, unigram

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
