"""The LM's share of a prefix's score, with as few questions to the LM as can be."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np

from dragoman.arrays import Floats
from dragoman.fusion import Fusion
from dragoman.ngram.text import MARKERS, UNK
from dragoman.turn_scorer import State

# A prefix's number of words, and the last two.
Context: TypeAlias = tuple[int, str, str]
END = "\n"  # as a word, the end of the turn
_GUESS = -4.0  # ln P_LM of a word, until the LM is asked


class WordScores:
    """For one turn. The LM's cost grows with the distinct states that it is asked about, so
    prefixes with one `Context` share the state of the first to reach it.
    """

    def __init__(self, fusion: Fusion, known: Collection[str]) -> None:
        self._scorer, self._weights, self._known = fusion.scorer, fusion.weights, known
        self._new = set(fusion.scorer.words[1])
        self._tokens = {END: END}
        start = 0, "", ""
        self._states: dict[Context, State] = {start: fusion.scorer.start}
        self._steps: dict[tuple[Context, str], tuple[float, Context]] = {}
        self._prefixes: dict[str, tuple[float, Context]] = {"": (0.0, start)}

    @property
    def guesses(self) -> Floats:
        """What to charge for an unknown word, and for a known one."""
        guess = self._weights.lm * _GUESS + self._weights.word
        return np.array([guess + self._weights.unknown, guess])

    def __call__(self, texts: Sequence[str]) -> list[tuple[float, Context]]:
        """The weighted score of each text, whose words each end in a space. Give the best first."""
        waiting = list(dict.fromkeys(texts))
        while True:
            needed = {text: step for text in waiting if (step := self._follow(text))}
            if not needed:
                return [self._prefixes[text] for text in texts]
            self._ask(list(dict.fromkeys(needed.values())))
            waiting = list(needed)

    def _follow(self, text: str) -> tuple[Context, str] | None:
        """Score the text as far as the answers allow. Returns the step that is missing."""
        end = len(text)
        while text[:end] not in self._prefixes:
            end = text.rfind(" ", 0, end - 1) + 1
        total, context = self._prefixes[text[:end]]
        for word in text[end:].split(" ")[:-1]:
            if (step := (context, self._token(word))) not in self._steps:
                return step
            score, context = self._steps[step]
            total, end = total + score, end + len(word) + 1
            self._prefixes[text[:end]] = total, context
        return None

    def _token(self, word: str) -> str:
        if word not in self._tokens:
            scored = word in self._known or (word in self._new and self._scorer.recovered([word]))
            self._tokens[word] = word if scored else MARKERS[UNK]
        return self._tokens[word]

    def _ask(self, steps: list[tuple[Context, str]]) -> None:
        asked = [(self._states[context], None if word == END else word) for context, word in steps]
        weights, answers = self._weights, self._scorer.steps(asked)
        for (context, word), (log10_prob, state) in zip(steps, answers, strict=True):
            score = weights.lm * math.log(10) * log10_prob + weights.word * (word != END)
            score += weights.unknown * (word == MARKERS[UNK])
            after = context[0] + 1, context[2], word
            self._steps[context, word] = score, after
            self._states.setdefault(after, state)
