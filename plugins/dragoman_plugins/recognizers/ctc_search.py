"""CTC prefix beam search with a word LM, which may change at every turn."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.data import Hypothesis
from dragoman.interfaces import Fusion
from dragoman_plugins.recognizers import ctc_kernels as kernels
from dragoman_plugins.recognizers.ctc_kernels import BLANK, LM, NON_BLANK, ROOT, TOTAL
from dragoman_plugins.recognizers.ctc_lm import END, PrefixScorer

MAX_HYPOTHESES = 12
# The share of the margin by which a prefix may trail one that ends in the same words.
_RECOMBINATION = 0.3
_MAX_LEXICONS = 4  # kept at a time


class _Lexicon(NamedTuple):
    vocabulary: list[str]  # held, so that no other list can take its id
    words: frozenset[str]
    trie: Ints


class PrefixBeamSearch:
    """The search for one alphabet, in which "" is the blank and " " is the space."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._blank, self._space = labels.index(""), labels.index(" ")
        self._letters = {label: n for n, label in enumerate(labels) if len(label) == 1}
        self._characters = np.array([ord(c) if len(c) == 1 else 0 for c in labels], np.uint32)
        self._markers = [n for n, label in enumerate(labels) if len(label) > 1]
        self._lexicons: dict[int, _Lexicon] = {}
        self._lock = Lock()

    def __call__(
        self,
        log_probs: Floats,
        fusion: Fusion | None,
        beam: int,
        margin: float,
        chunk: int,
        unknown: Iterable[str] | None = None,
    ) -> list[Hypothesis]:
        """Decode ln P(label | frame) [frames, labels]. A score is ln Σ P(alignment kept).

        Words get a constant look-ahead score, which the LM's replaces after each chunk of frames.
        With `unknown`, no other word outside the LM's is spelled, and the list may be empty.
        """
        frames = self._frames(log_probs)
        vocabulary, new = fusion.scorer.words if fusion else ([], [])
        lexicon = self._lexicon(vocabulary) if fusion else _Lexicon([], frozenset(), self._trie([]))
        lm = PrefixScorer(fusion, lexicon.words) if fusion else None
        fixed = self._blank, self._space, (lexicon.trie, self._trie([*new, *(unknown or ())]))
        lookahead = lm.lookahead if lm else np.zeros(2)
        if unknown is not None:
            lookahead[0] = -np.inf
        tree = np.zeros((len(frames) * beam + 2, 7), np.int32)
        tree[ROOT, [kernels.LABEL, kernels.KNOWN, kernels.NEW]] = self._space, ROOT, ROOT
        nodes: Ints = np.array([ROOT], np.int32)
        size, scores = 2, np.array([[0, -np.inf, 0, 0]])
        chunk = chunk if lm else len(frames)
        for start in range(0, len(frames), chunk):
            size, nodes, scores = kernels.advance(
                frames[start : start + chunk], *fixed, lookahead, tree, size, nodes, scores,
                beam, float(margin),
            )  # fmt: skip
            if not len(nodes):
                return []
            longest = start + chunk
            spelled = kernels.spell(tree, nodes, self._characters, longest)
            texts = spelled.view(f"U{longest}")[:, 0].tolist()
            if lm and start + chunk < len(frames):
                kept = _apply_lm(lm, texts, scores, margin)
                nodes, scores = nodes[kept], scores[kept]
        acoustic = np.logaddexp(scores[:, BLANK], scores[:, NON_BLANK])
        ends = [score for score, _ in lm([f"{text}{END} " for text in texts])] if lm else 0
        best = np.argsort(-(acoustic + ends), kind="stable")[:MAX_HYPOTHESES]
        found = [Hypothesis(texts[n].strip(), float(acoustic[n])) for n in best]
        # The search's states were shared, so its scores are not exact.
        if fusion and len(found) > 1:
            fused = fusion.features(found) @ fusion.weights.vector
            found = [found[n] for n in np.argsort(-fused, kind="stable")]
        return found

    def _frames(self, log_probs: Floats) -> Floats:
        """Append a frame that is surely a space, which ends every word and joins "a" to "a "."""
        frames = np.full((len(log_probs) + 1, len(self._characters)), -np.inf)
        frames[:-1] = log_probs
        frames[:, self._markers] = -np.inf
        frames[-1, self._space] = 0
        return frames

    def _lexicon(self, vocabulary: list[str]) -> _Lexicon:
        with self._lock:
            if id(vocabulary) not in self._lexicons:
                if len(self._lexicons) == _MAX_LEXICONS:
                    del self._lexicons[next(iter(self._lexicons))]
                made = _Lexicon(vocabulary, frozenset(vocabulary), self._trie(vocabulary))
                self._lexicons[id(vocabulary)] = made
            return self._lexicons[id(vocabulary)]

    def _trie(self, words: Iterable[str]) -> Ints:
        spellable = (word for word in words if all(c in self._letters for c in word))
        text = np.array([self._letters[c] for word in spellable for c in f"{word} "], np.int32)
        return kernels.trie(text, len(self._characters), self._space)


def _apply_lm(lm: PrefixScorer, texts: list[str], scores: Floats, margin: float) -> list[int]:
    """Replace look-ahead scores with the LM's, and return the prefixes that can still win."""
    cuts = [text.rfind(" ") + 1 for text in texts]
    results = lm([text[:cut] for text, cut in zip(texts, cuts, strict=True)])
    exact = np.array([score for score, _ in results])
    totals = scores[:, TOTAL] + exact - scores[:, LM]
    scores[:, LM] = exact
    kept: list[int] = []
    best_by_ending: dict[tuple[str, ...], float] = {}
    for n in np.argsort(-totals).tolist():
        ending = *results[n][1][1:], texts[n][cuts[n] :]
        if best_by_ending.setdefault(ending, totals[n]) - totals[n] <= _RECOMBINATION * margin:
            kept.append(n)
    return kept
