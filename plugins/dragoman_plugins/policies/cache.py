"""A cache LM: what the dialog has already said tends to be said again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.interfaces import EncodedTurn, ExpertOutput, ExpertScorer, Speaker, Training
from dragoman.live import Unadapted
from dragoman.ngram import EOS, UNK, Query
from dragoman_plugins.options import check_between
from dragoman_plugins.policies.gating.experts import memoised
from dragoman_plugins.policies.gating.gated import Part

AGES = np.array([1, 2, 3, 5, 9, 17])  # in turns: where each group of a word's last use starts
PRIOR_COUNT = 2.0  # repeats that a word needs to outweigh the rate of words that are as common


@dataclass
class Cache(Part):
    """A decaying cache of the dialog's words and n-grams. It lets in words never trained on."""

    fork_safe = True

    decay: float = 0.9  # what is left of a turn after each later one
    size: int = 2000  # the most tokens that it keeps

    def __post_init__(self) -> None:
        check_between(0, 1, decay=self.decay)
        if self.size < 1 or not self.decay:
            raise ValueError("size and decay must be above 0")

    def experts(self, training: Training) -> CacheExperts:
        order = min(training.order, 4)
        return CacheExperts(
            training.background, training.lang, _boosts(training), order, self.decay, self.size
        )


def _boosts(training: Training) -> Floats:
    """Estimate a word's rate by how long ago it was said, over its usual rate: [vocabulary, ages].

    The rate is shrunk to that of words in the same octave of frequency.
    """
    from dragoman_plugins.policies.cache_kernels import count_repeats

    text = training.text
    size = len(text.vocabulary)
    hits, chances = count_repeats(text.tokens, text.starts, training.dialog_of, size, AGES)
    counts = np.bincount(text.tokens, minlength=size)
    # By first uses, which its own repeats do not inflate.
    octave = np.log2(np.maximum(counts - hits.sum(axis=1), 1)).astype(int)
    pooled_hits, pooled_chances = np.zeros((2, octave.max() + 1, len(AGES)))
    np.add.at(pooled_hits, octave, hits)
    np.add.at(pooled_chances, octave, chances)
    usual = ((pooled_hits + 1) / (pooled_chances + 100))[octave]
    rate = (hits + PRIOR_COUNT) / (chances + PRIOR_COUNT / usual)
    frequency = counts / len(text.tokens)
    frequency[counts == 0] = training.unigram[counts == 0]
    return (rate / np.maximum(frequency, 1e-12)[:, None]).astype(np.float32)


class CacheState(NamedTuple):
    """The dialog's latest tokens, with the age and the speaker's role of each."""

    tokens: Ints
    ages: Ints  # in turns, from 1
    roles: Ints


@dataclass
class CacheExperts(Unadapted, tag="cache_experts"):
    """An n-gram cache for each order, and the background rescaled to the cached words."""

    lang: str
    boosts: Floats
    order: int
    decay: float
    size: int

    def start(self) -> CacheState:
        return CacheState(*np.empty((3, 0), np.int32))

    def observe(self, state: CacheState, said: EncodedTurn) -> CacheState:
        if (tokens := said.sentences.get(self.lang)) is None:
            return state
        earlier = state.tokens, state.ages + 1, state.roles
        new = tokens, np.ones_like(tokens), np.full_like(tokens, said.speaker.roles.argmax())
        return CacheState(
            *(np.concatenate(pair)[-self.size :] for pair in zip(earlier, new, strict=True))
        )

    def expert_scorer(self, state: CacheState, speaker: Speaker) -> ExpertScorer:
        from dragoman_plugins.policies.cache_kernels import cache_scores

        words, latest = np.unique(state.tokens[::-1], return_index=True)
        ages = state.ages[::-1][latest][words > EOS]
        words = words[words > EOS]
        known = np.where(words < len(self.boosts), words, UNK).astype(np.int32)
        boosts = self.boosts[known, np.searchsorted(AGES, ages, side="right") - 1]
        weights = np.maximum(self.decay ** state.ages.astype(float), 1e-30)
        same = state.roles == speaker.roles.argmax()

        def score(query: Query) -> ExpertOutput:
            n = len(query.tokens)
            cached = Query(query.tokens, np.repeat(np.arange(n), len(words)), np.tile(known, n))
            rescaled = self.background.members(cached).reshape(n, len(words)) * boosts
            probabilities, signals = cache_scores(
                state.tokens, state.ages, weights, same, words, rescaled, self.order, query.tokens,
                query.at, np.argsort(query.at), query.words, memoised(self.background, query),
            )  # fmt: skip
            return ExpertOutput(probabilities, signals)

        return score
