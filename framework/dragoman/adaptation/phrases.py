"""Finds a typical turn for each keyword, for a recogniser's prompt.

Whisper follows whole sentences better than a list of words, or fragments.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import scipy

from dragoman.arrays import Ints
from dragoman.corpus.word_counts import MIN_DIALOGS, WordCounts, words_in
from dragoman.interfaces import Training
from dragoman.languages import Language
from dragoman.languages.numerals import is_number
from dragoman.ngram import BOS

MAX_WORDS = 20  # of a turn


def phrases(training: Training, counts: WordCounts, keywords: Iterable[str]) -> dict[str, str]:
    """Give each keyword the typical turn with the most keywords for its length, as tokens."""
    text, language = training.text, Language.of(training.lang)
    words, wanted = text.vocabulary.words, set(keywords)

    def may_be_shown(word: str) -> bool:
        return all(counts.is_common(w) and not is_number(w, language) for w in words_in(word))

    turns = {
        tuple(words[n] for n in text.tokens[text.starts[row] + 1 : text.starts[row + 1] - 1])
        for row in _typical_turns(training).tolist()
    }
    barred = {word for word in set().union(*turns) if not may_be_shown(word)}
    found: dict[str, str] = {}
    for turn in sorted(turns, key=lambda t: (-len(wanted.intersection(t)) / (len(t) + 5), t)):
        if barred.isdisjoint(turn):
            for keyword in sorted(wanted.intersection(turn)):
                found.setdefault(keyword, " ".join(turn))
    return found


def _typical_turns(training: Training) -> Ints:
    """Find the short turns that identify nobody, since several dialogs hold each trigram."""
    text = training.text
    lengths = np.diff(text.starts)
    trigrams, dialogs = text.ngrams(3)[1], np.repeat(training.dialog_of, lengths)
    held = scipy.sparse.csr_array((np.ones(len(dialogs), bool), (trigrams, dialogs)))
    is_rare = (held.sum(axis=1)[trigrams] < MIN_DIALOGS) & (text.tokens != BOS)
    has_rare = np.logical_or.reduceat(is_rare, text.starts[:-1])
    return np.flatnonzero(~has_rare & (lengths <= MAX_WORDS + 2))
