"""CTC prefix beam search with a word LM, which may change at every turn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.data import Hypothesis
from dragoman.interfaces import Fusion, Weights, WordScorer
from dragoman.ngram import UNK
from dragoman_plugins.recognizers import ctc_kernels as kernels
from dragoman_plugins.recognizers.ctc_kernels import BLANK, LM, NON_BLANK, ROOT, TOTAL
from dragoman_plugins.recognizers.ctc_lm import PrefixScorer

MAX_HYPOTHESES = 12
# The share of the margin by which a prefix may trail one that ends in the same words.
_RECOMBINATION = 0.3
_MAX_LEXICONS = 4  # kept at a time
# Until the LM is queried, a word's ln P is this share of its unigram's, since context helps.
_UNIGRAM_SHARE = 0.7
_NEW_WORD = -6.0  # the same estimate for a word of the dialog or the glossary
_SURE_BLANK = -0.001  # ln P(blank) of a frame that may be merged with the next


class _Lexicon(NamedTuple):
    vocabulary: list[str]  # held, so that no other list can take its id
    words: frozenset[str]
    trie: Ints
    lookahead: Floats  # in ln P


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

        Words get a unigram look-ahead score, which the LM's replaces after each chunk of frames.
        With `unknown`, no other word outside the LM's is spelled, and the list may be empty.
        """
        frames, lm = self._frames(log_probs), None
        known = new = self._trie({})
        outside = 0.0
        if fusion:
            lexicon, weights = self._lexicon(fusion.scorer), fusion.weights
            lm = PrefixScorer(fusion, lexicon.words)
            known = lexicon.trie, _weighted(lexicon.lookahead, weights)
            oov = weights.lm * np.log(fusion.scorer.unigram[UNK]) + weights.word + weights.unknown
            added = dict.fromkeys(fusion.scorer.words[1], weights.lm * _NEW_WORD + weights.word)
            new = self._trie({w: oov for w in unknown or () if w not in lexicon.words} | added)
            outside = float(oov) if unknown is None else -np.inf
        fixed = self._blank, self._space, (known[0], new[0]), (known[1], new[1]), outside
        tree = np.zeros((len(frames) * beam + 2, 7), np.int32)
        tree[ROOT, [kernels.LABEL, kernels.KNOWN, kernels.NEW]] = self._space, ROOT, ROOT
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
        best = np.arange(len(texts))
        if lm and len(texts) > MAX_HYPOTHESES:
            best = np.argsort(-(acoustic + lm.whole(texts)), kind="stable")
        found = [Hypothesis(texts[n].strip(), float(acoustic[n])) for n in best[:MAX_HYPOTHESES]]
        # The search's states were shared, so its scores are not exact.
        if fusion and len(found) > 1:
            fused = fusion.features(found) @ fusion.weights.vector
            found = [found[n] for n in np.argsort(-fused, kind="stable")]
        return found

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

    def _lexicon(self, scorer: WordScorer) -> _Lexicon:
        vocabulary = scorer.words[0]
        with self._lock:
            if id(vocabulary) not in self._lexicons:
                if len(self._lexicons) == _MAX_LEXICONS:
                    del self._lexicons[next(iter(self._lexicons))]
                estimates = _UNIGRAM_SHARE * np.log(np.maximum(scorer.unigram, 1e-30))
                trie = self._trie(dict(zip(vocabulary, estimates.tolist(), strict=True)))
                self._lexicons[id(vocabulary)] = _Lexicon(vocabulary, frozenset(vocabulary), *trie)
            return self._lexicons[id(vocabulary)]

    def _trie(self, scores: Mapping[str, float]) -> tuple[Ints, Floats]:
        words = [word for word in scores if all(c in self._letters for c in word)]
        text = np.array([self._letters[c] for word in words for c in f"{word} "], np.int32)
        values = np.array([scores[word] for word in words], float)
        return kernels.trie(text, values, len(self._characters), self._space)


def _weighted(lookahead: Floats, weights: Weights) -> Floats:
    finite = np.isfinite(lookahead)
    return np.where(finite, weights.lm * np.where(finite, lookahead, 0) + weights.word, -np.inf)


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
