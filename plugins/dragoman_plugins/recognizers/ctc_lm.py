"""The LM scores of prefixes in shallow fusion, with as few queries to the LM as possible."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

from dragoman.interfaces import Fusion, State
from dragoman.ngram import MARKERS, UNK

# A prefix's number of words, and the last two.
History: TypeAlias = tuple[int, str, str]
Step: TypeAlias = tuple[History, str]


class PrefixScorer:
    """The weighted LM scores of one turn's prefixes, cached.

    The LM's cost grows with the distinct states that it is queried on, so prefixes with one
    `History` share the state of the first to reach it.
    """

    def __init__(self, fusion: Fusion) -> None:
        self._scorer, self._weights = fusion.scorer, fusion.weights
        self._tokens: dict[str, str] = {}
        start = 0, "", ""
        self._states: dict[History, State] = {start: fusion.scorer.start}
        self._steps: dict[Step, float] = {}
        self._prefixes: dict[str, tuple[float, History]] = {"": (0.0, start)}

    def __call__(self, texts: Sequence[str]) -> list[tuple[float, History]]:
        """Score each text, whose words each end in a space. Pass the best text first."""
        paths = {text: self._path(text) for text in dict.fromkeys(texts)}
        steps = (step for _, path in paths.values() for step, _ in path)
        self._query([step for step in dict.fromkeys(steps) if step not in self._steps])
        for text, (total, path) in paths.items():
            for step, end in path:
                total += self._steps[step]
                self._prefixes[text[:end]] = total, _after(*step)
        return [self._prefixes[text] for text in texts]

    def _token(self, word: str) -> str:
        """Give the word itself if the LM has a probability for it, and otherwise `<unk>`."""
        if word not in self._tokens:
            self._tokens[word] = MARKERS[UNK] if self._scorer.unknown([word]) else word
        return self._tokens[word]

    def _path(self, text: str) -> tuple[float, list[tuple[Step, int]]]:
        """Give the score of the text's longest known prefix, and each later step with its end."""
        end = len(text)
        while text[:end] not in self._prefixes:
            end = text.rfind(" ", 0, end - 1) + 1
        (total, history), path = self._prefixes[text[:end]], []
        for word in text[end:].split(" ")[:-1]:
            step, end = (history, self._token(word)), end + len(word) + 1
            path.append((step, end))
            if (history := _after(*step)) not in self._states:
                self._states[history] = self._scorer.after(self._states[step[0]], step[1])
        return total, path

    def _query(self, steps: list[Step]) -> None:
        queries = [(self._states[before], word) for before, word in steps]
        weights = self._weights
        for step, (log10_prob, _) in zip(steps, self._scorer.steps(queries), strict=True):
            score = weights.lm * math.log(10) * log10_prob + weights.word
            self._steps[step] = score + weights.unknown * (step[1] == MARKERS[UNK])


def _after(history: History, word: str) -> History:
    return history[0] + 1, history[2], word
