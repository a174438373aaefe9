"""Finds the words of a text that so few training dialogs hold that they may identify someone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from dragoman.corpus.word_counts import MIN_DIALOGS, WordCounts, words_in
from dragoman.languages import Language, plain, words
from dragoman.languages.scripts import is_unspaced


class Word(NamedTuple):
    text: str
    start: int
    end: int
    is_proper_noun: bool = False  # by the language's dictionary, however the text writes it


class RareWords:
    """The corpus's rare words, by the runs of letters and digits that they are made of.

    So "Koch" is rare if the corpus has only "Koch's", and the other way round. Case plays no part.
    """

    def __init__(self, counts: WordCounts) -> None:
        self._counts = counts
        self._rare: set[str] = set()
        self._common: set[str] = set()
        for word in counts.words:
            (self._common if counts.is_common(word) else self._rare).update(words(word, True))

    @classmethod
    def only_in(cls, texts: Iterable[str], others: Iterable[str]) -> RareWords:
        """Take as rare the words that `texts` have, however often, and that `others` lack."""
        counts = {word: 1 for text in texts for word in words_in(text)}
        counts |= {word: MIN_DIALOGS for text in others for word in words_in(text)}
        return cls(WordCounts(counts, {}))

    def found_in(self, text: str, language: Language, or_unseen: bool = False) -> list[Word]:
        """List a text's rare words in order, and if asked, those that the corpus lacks.

        Function words identify nobody, and are left out.
        """
        found = list(split(text))
        letters = [w for w in found if is_unspaced(w.text) and len(w.text) == 1]
        # ICU's dictionary lacks most names, and so splits them into letters, which may be common.
        found += (
            Word(a.text + b.text, a.start, b.end)
            for a, b in pairwise(letters)
            if a.end == b.start and language.stop_words.isdisjoint((a.text, b.text))
        )
        return [
            word._replace(is_proper_noun=language.is_proper_noun(word.text.capitalize()))
            for word in sorted(found, key=lambda word: word.start)
            if self._is_rare(word.text, language, or_unseen)
        ]

    def _is_rare(self, word: str, language: Language, or_unseen: bool) -> bool:
        if is_unspaced(word):
            uncommon = [each for each in words_in(word) if not self._counts.is_common(each)]
            is_rare = any(or_unseen or self._counts.is_rare(each) for each in uncommon)
            return is_rare and word not in language.stop_words
        word = plain(word.lower())
        if word in self._common or word in language.function_words:
            return False
        # A model that has learned a name may inflect it.
        forms = {word, word[:-1], *language.stems(word)} if word.isalpha() else {word}
        return or_unseen or bool(forms & self._rare - self._common)


def split(text: str) -> Iterator[Word]:
    """Yield a text's runs of letters and of digits; in a script without spaces, ICU's words."""
    from icu4py.breakers import WordBreaker

    end = 0
    for part in WordBreaker(text.encode(errors="replace").decode(), "und"):
        for word in [part] if is_unspaced(part) else words(part, numbers=True):
            start = text.index(word, end)
            yield Word(word, start, end := start + len(word))
