"""The LM scores of prefixes in shallow fusion, with as few queries to the LM as possible."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import Fusion, State
from dragoman.ngram import MARKERS, UNK

# A prefix's number of words, and the last two.
History: TypeAlias = tuple[int, str, str]
END = "\n"  # as a word, the end of the turn
_LOOKAHEAD = -4.0  # ln P_LM of a word, until the LM is queried


class PrefixScorer:
    """The weighted LM scores of one turn's prefixes, cached.

    The LM's cost grows with the distinct states that it is queried on, so prefixes with one
    `History` share the state of the first to reach it.
    """

    def __init__(self, fusion: Fusion, known: Collection[str]) -> None:
        self._scorer, self._weights, self._known = fusion.scorer, fusion.weights, known
        self._new = set(fusion.scorer.words[1])
        self._tokens = {END: END}
        start = 0, "", ""
        self._states: dict[History, State] = {start: fusion.scorer.start}
        self._steps: dict[tuple[History, str], tuple[float, History]] = {}
        self._prefixes: dict[str, tuple[float, History]] = {"": (0.0, start)}

    @property
    def lookahead(self) -> Floats:
        """Return the estimated scores of an OOV word and of a known one."""
        estimate = self._weights.lm * _LOOKAHEAD + self._weights.word
        return np.array([estimate + self._weights.unknown, estimate])

    def __call__(self, texts: Sequence[str]) -> list[tuple[float, History]]:
        """Score each text, whose words each end in a space. Pass the best text first."""
        waiting = list(dict.fromkeys(texts))
        while True:
            needed = {text: step for text in waiting if (step := self._follow(text))}
            if not needed:
                return [self._prefixes[text] for text in texts]
            self._query(list(dict.fromkeys(needed.values())))
            waiting = list(needed)

    def _follow(self, text: str) -> tuple[History, str] | None:
        """Score the text as far as the cache allows, and return the step that is missing."""
        end = len(text)
        while text[:end] not in self._prefixes:
            end = text.rfind(" ", 0, end - 1) + 1
        total, history = self._prefixes[text[:end]]
        for word in text[end:].split(" ")[:-1]:
            if (step := (history, self._token(word))) not in self._steps:
                return step
            score, history = self._steps[step]
            total, end = total + score, end + len(word) + 1
            self._prefixes[text[:end]] = total, history
        return None

    def _token(self, word: str) -> str:
        if word not in self._tokens:
            scored = word in self._known or (word in self._new and self._scorer.recovered([word]))
            self._tokens[word] = word if scored else MARKERS[UNK]
        return self._tokens[word]

    def _query(self, steps: list[tuple[History, str]]) -> None:
        queries = [(self._states[before], None if word == END else word) for before, word in steps]
        weights, results = self._weights, self._scorer.steps(queries)
        for (history, word), (log10_prob, state) in zip(steps, results, strict=True):
            score = weights.lm * math.log(10) * log10_prob + weights.word * (word != END)
            score += weights.unknown * (word == MARKERS[UNK])
            after = history[0] + 1, history[2], word
            self._steps[history, word] = score, after
            self._states.setdefault(after, state)
