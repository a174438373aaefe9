"""What the dialog has already said tends to be said again."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dragoman.arrays import Floats, Ints, Mask
from dragoman.interfaces import LM
from dragoman.live import Said
from dragoman.ngram.text import EOS, UNK, Query
from dragoman.roles import Speaker
from dragoman.stored import Stored
from dragoman_plugins.policies.experts import Advice, Adviser, single
from dragoman_plugins.policies.gated import Part
from dragoman_plugins.policies.interpolation import check_shares

if TYPE_CHECKING:
    from dragoman.training import Training

AGES = np.array([1, 2, 3, 5, 9, 17])  # in turns: where each group of a word's last use starts
TRUST = 2.0  # how many repeats of its own a word needs to outweigh words that are as common


@dataclass
class Cache(Part):
    """A decaying cache of the dialog's words and n-grams. It lets in words never trained on."""

    decay: float = 0.9  # what is left of a turn after each later one
    size: int = 2000  # tokens

    def __post_init__(self) -> None:
        check_shares(decay=self.decay)
        if self.size < 1 or not self.decay:
            raise ValueError("size and decay must be above 0")

    def experts(self, training: Training) -> CacheExperts:
        order = min(training.whole.pipeline.lm.order, 4)
        return CacheExperts(
            training.lang, training.background, _boosts(training), order, self.decay, self.size
        )


def _boosts(training: Training) -> Floats:
    """[vocabulary, ages]: a word's rate when it was last said that long ago, over its usual rate.

    The rate is shrunk to that of words in the same octave of frequency.
    """
    from dragoman_plugins.policies.cache_kernels import repeats

    text = training.text
    size = len(text.vocabulary)
    hits, chances = repeats(text.tokens, text.starts, training.dialog_of, size, AGES)
    counts = np.bincount(text.tokens, minlength=size)
    # By first uses, which its own repeats do not inflate.
    octave = np.log2(np.maximum(counts - hits.sum(axis=1), 1)).astype(int)
    pooled_hits, pooled_chances = np.zeros((2, octave.max() + 1, len(AGES)))
    np.add.at(pooled_hits, octave, hits)
    np.add.at(pooled_chances, octave, chances)
    usual = ((pooled_hits + 1) / (pooled_chances + 100))[octave]
    rate = (hits + TRUST) / (chances + TRUST / usual)
    frequency = counts / len(text.tokens)
    frequency[counts == 0] = training.unigram[counts == 0]
    return (rate / np.maximum(frequency, 1e-12)[:, None]).astype(np.float32)


class Heard(NamedTuple):
    tokens: Ints
    ages: Ints  # in turns, from 1
    roles: Ints


@dataclass
class CacheExperts(Stored, tag="cache_experts"):
    """An expert for each n-gram length, and one for the cached words that suit the context."""

    lang: str
    background: LM
    boosts: Floats
    order: int
    decay: float
    size: int

    def start(self) -> Heard:
        return Heard(*np.empty((3, 0), np.int32))

    def observe(self, state: Heard, said: Said) -> Heard:
        if (tokens := said.sentences.get(self.lang)) is None:
            return state
        earlier = state.tokens, state.ages + 1, state.roles
        new = tokens, np.ones_like(tokens), np.full_like(tokens, said.speaker.roles.argmax())
        return Heard(
            *(np.concatenate(pair)[-self.size :] for pair in zip(earlier, new, strict=True))
        )

    def adviser(self, state: Heard, speaker: Speaker) -> Adviser:
        words, latest = np.unique(state.tokens[::-1], return_index=True)
        ages = state.ages[::-1][latest][words > EOS]
        words = words[words > EOS]
        known = np.where(words < len(self.boosts), words, UNK).astype(np.int32)
        boosts = self.boosts[known, np.searchsorted(AGES, ages, side="right") - 1]
        weights = np.maximum(self.decay ** state.ages.astype(float), 1e-30)
        same = state.roles == speaker.roles.argmax()
        return partial(self._advise, state, weights, same, words, known, boosts)

    def weights(self, state: Heard) -> None:
        return None

    def _advise(
        self,
        state: Heard,
        weights: Floats,
        same: Mask,
        words: Ints,
        known: Ints,
        boosts: Floats,
        query: Query,
    ) -> Advice:
        from dragoman_plugins.policies.cache_kernels import recall

        n = len(query.tokens)
        cached = Query(query.tokens, np.repeat(np.arange(n), len(words)), np.tile(known, n))
        suited = self.background.members(cached).reshape(n, len(words)) * boosts
        probabilities, signals = recall(
            state.tokens, state.ages, weights, same, words, suited, self.order, query.tokens,
            query.at, np.argsort(query.at), query.words, single(self.background, query),
        )  # fmt: skip
        return Advice(probabilities, signals)
