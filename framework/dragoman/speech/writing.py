"""From a recogniser's bare words to written text."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dragoman.interfaces import Tokenizer
from dragoman.speech.forms import Forms
from dragoman.speech.marks import Marks, codes, features
from dragoman.speech.pieces import ENDS, Piece, cutter
from dragoman.stored import Stored

_MOST_TEXTS = 30_000
_END = "."  # stands for any mark that ends a sentence, until the whole sentence is known
# The words that decide a mark, by their distance from the word before it.
_AROUND = [(0,), (1,), (-1,), (2,), (0, 1), (-1, 0), (1, 2), (-2, -1, 0), (-1, 0, 1), (1, 2, 3)]
_PADDING = ["", "", ""]


@dataclass
class Writing(Stored, tag="writing"):
    """Case, punctuation and written forms, as a set of transcripts has them."""

    tokenizer: Tokenizer
    forms: Forms
    pauses: Marks  # after each word but the last: nothing, a comma or the like, or `_END`
    endings: Marks  # after each sentence

    @classmethod
    def fit(cls, texts: Sequence[str], tokenizer: Tokenizer) -> Writing:
        if len(texts) > _MOST_TEXTS:
            texts = random.Random(0).sample(list(texts), _MOST_TEXTS)
        turns = [turn for turn in map(cutter(tokenizer), texts) if turn]
        pauses = [_END if p.mark in ENDS else p.mark for turn in turns for p in turn[:-1]]
        # A turn typed without a last mark does not tell which one was meant.
        ended = [s for turn in turns for s in _sentences(turn) if s[-1].mark in ENDS]
        return cls(
            tokenizer,
            Forms.fit(turns),
            Marks.fit(_gaps(turns), pauses),
            Marks.fit(_outlines(ended), [sentence[-1].mark for sentence in ended]),
        )

    def restore(self, text: str) -> str:
        """The same tokens as `text` has, so that no word error is made or hidden."""
        tokens = self.tokenizer(text)
        heard = cutter(self.tokenizer)(text.lower() if text.isupper() else text)
        if heard:
            for pieces in (self.forms.write(heard), heard):
                written = self._punctuate(pieces)
                if self.tokenizer(written) == tokens:
                    return written
        return text

    def _punctuate(self, pieces: list[Piece]) -> str:
        marks = [*self.pauses.choose(_gaps([pieces])), _END]
        sentences = _sentences([p._replace(mark=m) for p, m in zip(pieces, marks, strict=True)])
        written = []
        for sentence, end in zip(sentences, self.endings.choose(_outlines(sentences)), strict=True):
            text = " ".join([*(p.form + p.mark for p in sentence[:-1]), sentence[-1].form])
            written.append(text[0].title() + text[1:].removesuffix(end) + end)
        return " ".join(written)


def _sentences(turn: list[Piece]) -> list[list[Piece]]:
    ends = [n for n, piece in enumerate(turn[:-1], 1) if piece.mark in ENDS]
    return [turn[start:end] for start, end in pairwise([0, *ends, len(turn)])]


def _gaps(turns: Sequence[list[Piece]]) -> np.ndarray:
    """The features of each place between two words."""
    words = codes([w for turn in turns for w in (*(p.said for p in turn), *_PADDING)])
    # The padding's code is 0, and the last turn's also stands before the first turn.
    at = np.flatnonzero((words[:-1] != 0) & (words[1:] != 0))
    bias = [np.zeros(len(at), np.uint32)]
    return features([bias, *([words[at + step] for step in steps] for steps in _AROUND)])


def _outlines(sentences: Sequence[list[Piece]]) -> np.ndarray:
    """The features of each sentence: how it begins, how its last clause begins, how it ends."""
    words = []
    for sentence in sentences:
        said = [*(piece.said for piece in sentence), *_PADDING]
        clause = max((n for n, piece in enumerate(sentence[:-1], 1) if piece.mark), default=0)
        last = len(sentence) - 1
        words += [*said[:3], *said[clause : clause + 3], said[last - 1], said[last]]
    a, b, c, d, e, f, y, z = codes(words).reshape(-1, 8).T
    bias = [np.zeros_like(a)]
    return features([bias, [a], [a, b], [a, b, c], [d], [e], [d, e], [e, f], [y], [z], [y, z]])
