"""Protocols for shallow fusion: the adapted LM, as a recogniser's beam search uses it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.data import Hypothesis
from dragoman.interfaces.corpus import Tokenizer
from dragoman.ngram.bigrams import Bigrams
from dragoman.stored import Stored

State: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Weights(Stored, tag="fusion_weights"):
    """score = the system's own + lm·ln P_LM + word·(words) + unknown·(words scored as `<unk>`).

    Rescoring adds external·(the external LM's score). All zero is "off".
    """

    lm: float = 0.0
    word: float = 0.0
    unknown: float = 0.0
    external: float = 0.0

    @property
    def vector(self) -> Floats:
        return np.array([1, self.lm, self.word, self.unknown])


class WordScorer(Protocol):
    """The next turn's LM over the tokenizer's words. A state is hashable and never changes."""

    start: State

    @property
    def words(self) -> tuple[list[str], list[str]]:
        """The vocabulary, markers first, and the words that only this dialog or a glossary has."""

    def bigrams(self) -> Bigrams:
        """Give the background's bigrams over the vocabulary, as arrays, for a cheap look-ahead."""

    def after(self, state: State, word: str | None) -> State:
        """Give the state after a word, without scoring it."""

    def steps(self, asked: Sequence[tuple[State, str | None]]) -> list[tuple[float, State]]:
        """For each state and word: log10 P(word | state), and the next state. None ends a turn."""

    def totals(self, turns: Sequence[Sequence[str]]) -> tuple[Floats, Ints]:
        """For each whole turn: its log10 probability, and its count of words scored as `<unk>`."""

    def unknown(self, tokens: Collection[str]) -> set[str]:
        """Give those of the tokens that are scored as `<unk>`."""

    def recovered(self, tokens: Sequence[str]) -> int:
        """Count a turn's words that are new to training, yet have a probability of their own."""


class Fusion(Protocol):
    """An LM, and the weights that combine it with a system's own score."""

    tokenizer: Tokenizer
    weights: Weights

    @property
    def scorer(self) -> WordScorer: ...

    def features(self, hypotheses: Sequence[Hypothesis]) -> Floats:
        """Compute what `weights.vector` weighs: [hypotheses, 4]."""
