"""Gives a glossary's words a probability under an LM that never saw them."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import Scorer
from dragoman.live.encoding import TurnEncoder
from dragoman.ngram import UNK, Query

BOOST = 20.0  # how many times likelier an added word is than `<unk>`
MAX_MASS = 0.25  # of all added words, beside the 1 of the others


def with_words(scorer: Scorer, encoder: TurnEncoder, words: Iterable[str], lang: str) -> Scorer:
    """Give each OOV word an id in `encoder`, and return an LM that still sums to one:

    P′(w | h) = (P(w | h) + a·[w is added]) / (1 + a·N),  a = min(BOOST·P(<unk> | h), MAX_MASS / N)
    """
    if not (ids := {*encoder.add(words, lang)}):
        return scorer
    added = np.fromiter(ids, np.int32)

    def score(query: Query) -> Floats:
        contexts, context_of = np.unique_inverse(query.at)
        words = np.concatenate([query.words, np.full(len(contexts), UNK, np.int32)])
        both = scorer(Query(query.tokens, np.concatenate([query.at, contexts]), words))
        share = np.minimum(BOOST * both[len(query) :], MAX_MASS / len(added))[context_of]
        return (both[: len(query)] + share * np.isin(query.words, added)) / (1 + share * len(added))

    return score
