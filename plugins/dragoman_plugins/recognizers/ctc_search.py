"""CTC prefix beam search with a word LM, which may be another at every turn."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.data import Hypothesis
from dragoman.fusion import Fusion
from dragoman_plugins.recognizers import ctc_kernels as kernels
from dragoman_plugins.recognizers.ctc_kernels import BLANK, LETTER, ROOT, TOTAL, WORDS
from dragoman_plugins.recognizers.ctc_lm import END, WordScores

MOST = 12  # hypotheses
_RIVALRY = 0.3  # of the margin: how far a prefix may trail one that ends in the same words
_LEXICONS = 4  # kept at a time


class _Lexicon(NamedTuple):
    vocabulary: list[str]  # held, so that no other list can take its id
    words: frozenset[str]
    trie: Ints


class Search:
    """For one alphabet, in which "" is the blank and " " is the gap between words."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._blank, self._gap = labels.index(""), labels.index(" ")
        self._letters = {label: n for n, label in enumerate(labels) if len(label) == 1}
        self._characters = np.array([ord(c) if len(c) == 1 else 0 for c in labels], np.uint32)
        self._markers = [n for n, label in enumerate(labels) if len(label) > 1]
        self._lexicons: dict[int, _Lexicon] = {}
        self._lock = Lock()

    def __call__(
        self,
        heard: Floats,
        fusion: Fusion | None,
        beam: int,
        margin: float,
        stretch: int,
        unknown: Iterable[str] | None = None,
    ) -> list[Hypothesis]:
        """From ln P(label | frame) [frames, labels]. A score is ln Σ P(alignment), over those kept.

        Words are charged a guess as they are spelled, which the LM corrects after each stretch.
        With `unknown`, no other word outside the LM's is spelled, and the list may be empty.
        """
        frames = self._frames(heard)
        vocabulary, new = fusion.scorer.words if fusion else ([], [])
        lexicon = self._lexicon(vocabulary) if fusion else _Lexicon([], frozenset(), self._trie([]))
        lm = WordScores(fusion, lexicon.words) if fusion else None
        fixed = self._blank, self._gap, (lexicon.trie, self._trie([*new, *(unknown or ())]))
        guesses = lm.guesses if lm else np.zeros(2)
        if unknown is not None:
            guesses[0] = -np.inf
        tree = np.zeros((len(frames) * beam + 2, 7), np.int32)
        tree[ROOT, [kernels.LABEL, kernels.KNOWN, kernels.NEW]] = self._gap, ROOT, ROOT
        nodes: Ints = np.array([ROOT], np.int32)
        size, scores = 2, np.array([[0, -np.inf, 0, 0]])
        stretch = stretch if lm else len(frames)
        for start in range(0, len(frames), stretch):
            size, nodes, scores = kernels.advance(
                frames[start : start + stretch], *fixed, guesses, tree, size, nodes, scores,
                beam, float(margin),
            )  # fmt: skip
            if not len(nodes):
                return []
            longest = start + stretch
            spelled = kernels.spell(tree, nodes, self._characters, longest)
            texts = spelled.view(f"U{longest}")[:, 0].tolist()
            if lm and start + stretch < len(frames):
                kept = _correct(lm, texts, scores, margin)
                nodes, scores = nodes[kept], scores[kept]
        acoustic = np.logaddexp(scores[:, BLANK], scores[:, LETTER])
        ends = [score for score, _ in lm([f"{text}{END} " for text in texts])] if lm else 0
        best = np.argsort(-(acoustic + ends), kind="stable")[:MOST]
        found = [Hypothesis(texts[n].strip(), float(acoustic[n])) for n in best]
        # The search's states were shared, so its scores are not exact.
        if fusion and len(found) > 1:
            fused = fusion.features(found) @ fusion.weights.vector
            found = [found[n] for n in np.argsort(-fused, kind="stable")]
        return found

    def _frames(self, heard: Floats) -> Floats:
        """With a last frame that is surely a gap, which ends every word and joins "a" to "a "."""
        frames = np.full((len(heard) + 1, len(self._characters)), -np.inf)
        frames[:-1] = heard
        frames[:, self._markers] = -np.inf
        frames[-1, self._gap] = 0
        return frames

    def _lexicon(self, vocabulary: list[str]) -> _Lexicon:
        with self._lock:
            if id(vocabulary) not in self._lexicons:
                if len(self._lexicons) == _LEXICONS:
                    del self._lexicons[next(iter(self._lexicons))]
                made = _Lexicon(vocabulary, frozenset(vocabulary), self._trie(vocabulary))
                self._lexicons[id(vocabulary)] = made
            return self._lexicons[id(vocabulary)]

    def _trie(self, words: Iterable[str]) -> Ints:
        spellable = (word for word in words if all(c in self._letters for c in word))
        text = np.array([self._letters[c] for word in spellable for c in f"{word} "], np.int32)
        return kernels.trie(text, len(self._characters), self._gap)


def _correct(lm: WordScores, texts: list[str], scores: Floats, margin: float) -> list[int]:
    """Put the LM's scores in place of the guesses. Returns the prefixes that can still win."""
    cuts = [text.rfind(" ") + 1 for text in texts]
    answers = lm([text[:cut] for text, cut in zip(texts, cuts, strict=True)])
    exact = np.array([score for score, _ in answers])
    totals = scores[:, TOTAL] + exact - scores[:, WORDS]
    scores[:, WORDS] = exact
    kept: list[int] = []
    leaders: dict[tuple[str, ...], float] = {}
    for n in np.argsort(-totals).tolist():
        ending = *answers[n][1][1:], texts[n][cuts[n] :]
        if leaders.setdefault(ending, totals[n]) - totals[n] <= _RIVALRY * margin:
            kept.append(n)
    return kept
