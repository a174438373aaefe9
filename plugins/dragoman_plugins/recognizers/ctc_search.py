"""CTC prefix beam search with a word LM, which may change at every turn."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from threading import Lock

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.data import Hypothesis
from dragoman.interfaces import Fusion, WordScorer
from dragoman.ngram import BOS, UNK
from dragoman_plugins.recognizers import ctc_kernels as kernels
from dragoman_plugins.recognizers.ctc_kernels import (
    BLANK,
    KNOWN,
    LABEL,
    LM,
    NEW,
    NON_BLANK,
    PREVIOUS,
    ROOT,
    TOTAL,
    Estimates,
    Trie,
)
from dragoman_plugins.recognizers.ctc_lm import PrefixScorer

MAX_HYPOTHESES = 12
# The share of the margin by which a prefix may trail one that ends in the same words.
_RECOMBINATION = 0.3
_MAX_LEXICONS = 4  # kept at a time
# An unfinished word's ln P is this share of its unigram's, since context helps.
_UNIGRAM_SHARE = 0.7
_NEW_WORD = -6.0  # ln P of a word of the dialog or the glossary, until the LM is queried
_SURE_BLANK = -0.001  # ln P(blank) of a frame that may be merged with the next


class PrefixBeamSearch:
    """The search for one alphabet, in which "" is the blank and " " is the space."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._blank, self._space = labels.index(""), labels.index(" ")
        self._letters = {label: n for n, label in enumerate(labels) if len(label) == 1}
        self._characters = np.array([ord(c) if len(c) == 1 else 0 for c in labels], np.uint32)
        self._markers = [n for n, label in enumerate(labels) if len(label) > 1]
        self._lexicons: dict[int, tuple[Trie, list[str]]] = {}
        self._lock = Lock()
        none, keys = np.empty(0), np.empty(0, np.int64)
        empty = self._trie([], none)
        self._no_lm = Estimates(empty, empty, none, 0.0, 0.0, 0.0, none, none, keys, none)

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

        Words get the background's bigram score, which the LM's replaces after each chunk of frames.
        With `unknown`, no other word outside the LM's is spelled, and the list may be empty.
        """
        frames, lm, estimates = self._frames(log_probs), None, self._no_lm
        if fusion:
            lm, estimates = PrefixScorer(fusion), self._estimates(fusion, unknown)
        fixed = self._blank, self._space, estimates
        tree = np.zeros((len(frames) * beam + 2, 8), np.int32)
        tree[ROOT, [LABEL, KNOWN, NEW, PREVIOUS]] = self._space, ROOT, ROOT, BOS
        nodes: Ints = np.array([ROOT], np.int32)
        size, scores = 2, np.array([[0, -np.inf, 0, 0]])
        chunk = chunk if lm else len(frames)
        for start in range(0, len(frames), chunk):
            size, nodes, scores = kernels.advance(
                frames[start : start + chunk], *fixed, tree, size, nodes, scores, beam,
                float(margin),
            )  # fmt: skip
            if not len(nodes):
                return []
            longest = min(start + chunk, len(frames))
            spelled = kernels.spell(tree, nodes, self._characters, longest)
            texts = spelled.view(f"U{longest}")[:, 0].tolist()
            if lm and longest < len(frames):
                kept = _apply_lm(lm, texts, scores, margin)
                nodes, scores = nodes[kept], scores[kept]
        acoustic = np.logaddexp(scores[:, BLANK], scores[:, NON_BLANK])
        best = zip(texts[: max(MAX_HYPOTHESES, beam // 4)], acoustic.tolist(), strict=False)
        found = [Hypothesis(text.strip(), score) for text, score in best]
        # The search's states were shared, so its scores are not exact.
        if fusion and len(found) > 1:
            fused = fusion.features(found) @ fusion.weights.vector
            found = [found[n] for n in np.argsort(-fused, kind="stable")]
        return found[:MAX_HYPOTHESES]

    def _frames(self, log_probs: Floats) -> Floats:
        """Merge each run of sure blanks into one frame, and append a frame that is surely a space.

        That last one ends every word, and joins "a" to "a ".
        """
        frames = np.full((len(log_probs) + 1, len(self._characters)), -np.inf)
        frames[:-1] = log_probs
        frames[:, self._markers] = -np.inf
        frames[-1, self._space] = 0
        sure = frames[:, self._blank] > _SURE_BLANK
        return np.maximum.reduceat(frames, np.flatnonzero(~(sure & np.roll(sure, 1))))

    def _estimates(self, fusion: Fusion, unknown: Iterable[str] | None) -> Estimates:
        scorer, weights = fusion.scorer, fusion.weights
        bigrams, lm, bonus = scorer.bigrams(), float(weights.lm), float(weights.word)
        oov = float(lm * bigrams.unigrams[UNK] + bonus + weights.unknown)
        scores = dict.fromkeys(unknown or (), oov)
        scores |= dict.fromkeys(scorer.words[1], lm * _NEW_WORD + bonus)
        values = np.array([*scores.values()], float)
        return Estimates(
            self._lexicon(scorer), self._trie([*scores], values), values,
            oov if unknown is None else -np.inf, lm, bonus,
            bigrams.unigrams, bigrams.backoffs, bigrams.keys, bigrams.log_probs,
        )  # fmt: skip

    def _lexicon(self, scorer: WordScorer) -> Trie:
        vocabulary = scorer.words[0]
        with self._lock:
            if id(vocabulary) not in self._lexicons:
                if len(self._lexicons) == _MAX_LEXICONS:
                    del self._lexicons[next(iter(self._lexicons))]
                trie = self._trie(vocabulary, _UNIGRAM_SHARE * scorer.bigrams().unigrams)
                self._lexicons[id(vocabulary)] = trie, vocabulary  # held, to keep its id unique
            return self._lexicons[id(vocabulary)][0]

    def _trie(self, words: Sequence[str], scores: Floats) -> Trie:
        spellable = [n for n, word in enumerate(words) if self._letters.keys() >= set(word)]
        text = np.array([self._letters[c] for n in spellable for c in f"{words[n]} "], np.int32)
        ids = np.array(spellable, np.int32)
        return kernels.trie(text, ids, scores, len(self._characters), self._space)


def _apply_lm(lm: PrefixScorer, texts: list[str], scores: Floats, margin: float) -> list[int]:
    """Replace look-ahead scores with the LM's, and return the prefixes that can still win."""
    cuts = [text.rfind(" ") + 1 for text in texts]
    results = lm([text[:cut] for text, cut in zip(texts, cuts, strict=True)])
    exact = np.array([score for score, _ in results])
    totals = (scores[:, TOTAL] + exact - scores[:, LM]).tolist()
    scores[:, LM] = exact
    kept: list[int] = []
    best_by_ending: dict[tuple[str, ...], float] = {}
    for n in np.argsort(totals)[::-1].tolist():
        ending = *results[n][1][1:], texts[n][cuts[n] :]
        if best_by_ending.setdefault(ending, totals[n]) - totals[n] <= _RECOMBINATION * margin:
            kept.append(n)
    return kept
