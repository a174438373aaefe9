"""A bank's members, weighted by their own likelihood, word by word."""

from __future__ import annotations

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import LM
from dragoman.ngram.text import Query
from dragoman_plugins.policies.experts import Advice, single, unknowns

# A small member is weak alone, so it is judged as it will be used: with this much background.
SUPPORT = 0.3
CELLS = 1 << 21  # words × members that are scored at a time


def advise(bank: LM, background: LM, prior: Floats, query: Query) -> Advice:
    """One expert: Σ_h weight_h·P_h, where each word of the turn so far has updated the weights."""
    from dragoman_plugins.policies.bayes_kernels import follow

    own = query.own
    members = bank.members(own)
    backoffs = bank.members(unknowns(own))
    weights, signals = follow(
        prior, members, single(background, own), own.tokens, backoffs, SUPPORT
    )
    signals[:, -1] = np.log(signals[:, -1] / single(background, unknowns(own)))
    probabilities = np.empty((len(query), 1))
    step = max(CELLS // bank.size, len(own))
    for start in range(0, len(query), step):
        span = slice(start, start + step)
        if query is not own:
            members = bank.members(Query(query.tokens, query.at[span], query.words[span]))
        probabilities[span, 0] = np.einsum("ik,ik->i", members, weights[query.at[span]])
    return Advice(probabilities, signals)


def log_likelihoods(bank: LM, background: LM, query: Query) -> Floats:
    """Of a whole sentence under each member, relative to the background: [members]."""
    common = single(background, query)
    known = common > 0
    ratios = bank.members(query)[known] / common[known, None]
    return np.log(SUPPORT + (1 - SUPPORT) * ratios).sum(axis=0)
