"""The text restorer, which turns a recogniser's bare words into written text."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dragoman.interfaces import Tokenizer
from dragoman.speech.itn.alignment import SENTENCE_ENDS, Span, aligner
from dragoman.speech.itn.punctuator import Punctuator, hash_features, hash_words
from dragoman.speech.itn.truecaser import Truecaser
from dragoman.stored import Stored

_MAX_TEXTS = 30_000
_END = "."  # stands for any mark that ends a sentence, until the whole sentence is known
# The words that decide a mark, by their distance from the word before it.
_TEMPLATES = [(0,), (1,), (-1,), (2,), (0, 1), (-1, 0), (1, 2), (-2, -1, 0), (-1, 0, 1), (1, 2, 3)]
_PADDING = ["", "", ""]


@dataclass
class TextRestorer(Stored, tag="writing"):
    """Inverse text normalisation: case, punctuation and digits, learnt from transcripts."""

    tokenizer: Tokenizer
    forms: Truecaser
    pauses: Punctuator  # after each word but the last: nothing, a comma or the like, or `_END`
    endings: Punctuator  # after each sentence

    @classmethod
    def fit(cls, texts: Sequence[str], tokenizer: Tokenizer) -> TextRestorer:
        if len(texts) > _MAX_TEXTS:
            texts = random.Random(0).sample(list(texts), _MAX_TEXTS)
        turns = [turn for turn in map(aligner(tokenizer), texts) if turn]
        pauses = [_END if p.mark in SENTENCE_ENDS else p.mark for turn in turns for p in turn[:-1]]
        # A turn typed without a last mark does not tell which one was meant.
        ended = [s for turn in turns for s in _sentences(turn) if s[-1].mark in SENTENCE_ENDS]
        return cls(
            tokenizer,
            Truecaser.fit(turns),
            Punctuator.fit(_boundary_features(turns), pauses),
            Punctuator.fit(_sentence_features(ended), [sentence[-1].mark for sentence in ended]),
        )

    def restore(self, text: str) -> str:
        """Return the written form. Its tokens are the same, so no word error is made or hidden."""
        tokens = self.tokenizer(text)
        bare = aligner(self.tokenizer)(text.lower() if text.isupper() else text)
        if bare:
            for spans in (self.forms.apply(bare), bare):
                written = self._punctuate(spans)
                if self.tokenizer(written) == tokens:
                    return written
        return text

    def _punctuate(self, spans: list[Span]) -> str:
        marks = [*self.pauses.predict(_boundary_features([spans])), _END]
        sentences = _sentences([p._replace(mark=m) for p, m in zip(spans, marks, strict=True)])
        written, ends = [], self.endings.predict(_sentence_features(sentences))
        for sentence, end in zip(sentences, ends, strict=True):
            text = " ".join([*(p.form + p.mark for p in sentence[:-1]), sentence[-1].form])
            written.append(text[0].title() + text[1:].removesuffix(end) + end)
        return " ".join(written)


def _sentences(turn: list[Span]) -> list[list[Span]]:
    ends = [n for n, span in enumerate(turn[:-1], 1) if span.mark in SENTENCE_ENDS]
    return [turn[start:end] for start, end in pairwise([0, *ends, len(turn)])]


def _boundary_features(turns: Sequence[list[Span]]) -> np.ndarray:
    """Return the features of each boundary between two words."""
    words = hash_words([w for turn in turns for w in (*(p.spoken for p in turn), *_PADDING)])
    # The padding's hash is 0, and the last turn's also stands before the first turn.
    at = np.flatnonzero((words[:-1] != 0) & (words[1:] != 0))
    bias = [np.zeros(len(at), np.uint32)]
    return hash_features([bias, *([words[at + step] for step in steps] for steps in _TEMPLATES)])


def _sentence_features(sentences: Sequence[list[Span]]) -> np.ndarray:
    """Return each sentence's features: its first words, its last clause's, and its last words."""
    words = []
    for sentence in sentences:
        spoken = [*(span.spoken for span in sentence), *_PADDING]
        clause = max((n for n, span in enumerate(sentence[:-1], 1) if span.mark), default=0)
        last = len(sentence) - 1
        words += [*spoken[:3], *spoken[clause : clause + 3], spoken[last - 1], spoken[last]]
    a, b, c, d, e, f, y, z = hash_words(words).reshape(-1, 8).T
    bias = [np.zeros_like(a)]
    return hash_features([bias, [a], [a, b], [a, b, c], [d], [e], [d, e], [e, f], [y], [z], [y, z]])
