"""Mixes a bank's members by their posterior probabilities, updated word by word."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import LM, ExpertOutput, ExpertScorer
from dragoman.ngram import Query
from dragoman_plugins.policies.gating.experts import memoised, side_by_side, unk_query

# A small member is weak alone, so it is judged as it will be used: with this much background.
BACKGROUND_WEIGHT = 0.3
BLOCK = 1 << 21  # words × members that are scored at a time


def bayes_scorer(banks: Sequence[LM], background: LM, priors: Sequence[Floats]) -> ExpertScorer:
    """Give an expert for each bank, whose members start each turn at the weights of its prior."""
    pairs = list(zip(banks, priors, strict=True))
    return lambda query: side_by_side([bayes_mix(b, background, w, query) for b, w in pairs])


def bayes_mix(bank: LM, background: LM, prior: Floats, query: Query) -> ExpertOutput:
    """Score one expert, Σ_h weight_h·P_h, where each word so far has updated the weights."""
    from dragoman_plugins.policies.bayes_kernels import update_weights

    own = query.own
    members = bank.members(own)
    backoffs = bank.members(unk_query(own))
    weights, signals = update_weights(
        prior, members, memoised(background, own), own.tokens, backoffs, BACKGROUND_WEIGHT
    )
    signals[:, -1] = np.log(signals[:, -1] / memoised(background, unk_query(own)))
    probabilities = np.empty((len(query), 1))
    step = max(BLOCK // bank.size, len(own))
    for start in range(0, len(query), step):
        span = slice(start, start + step)
        if query is not own:
            members = bank.members(Query(query.tokens, query.at[span], query.words[span]))
        probabilities[span, 0] = np.einsum("ik,ik->i", members, weights[query.at[span]])
    return ExpertOutput(probabilities, signals)


def log_likelihoods(bank: LM, background: LM, query: Query) -> Floats:
    """Return a sentence's log-likelihood ratio, of each member to the background: [members]."""
    common = memoised(background, query)
    known = common > 0
    ratios = bank.members(query)[known] / common[known, None]
    return np.log(BACKGROUND_WEIGHT + (1 - BACKGROUND_WEIGHT) * ratios).sum(axis=0)
