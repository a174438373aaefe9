"""Finds capitals that change the meaning: PET is not pet, nor mU MU, nor Turkey turkey."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from dragoman.languages import Language
from dragoman.meaning.tokens import QUESTION, STOP
from dragoman.meaning.wordlists import WordLists, wordlists

MIN_ALL_CAPS_WORDS = 3  # fewer words in capitals may be abbreviations, as in "5 MU"
MAX_SYMBOL_LETTERS = 2


@dataclass(frozen=True, slots=True)
class Capitals:
    """Each word's cased spellings, in order, keyed by its lower case.

    `spellings` is empty for a text that is all in one case, such as a recogniser's. `significant`
    has the words that such a text cannot be assumed to mean.
    """

    spellings: dict[str, list[str]]
    significant: dict[str, list[str]]

    @classmethod
    def of(cls, cased: list[str], lang: str) -> Capitals:
        lists, capitals = wordlists(lang), cls({}, {})
        words = [word for word in cased if word.lower() != word.upper()]
        if all(map(str.islower, words)) or (
            all(map(str.isupper, words)) and len(words) >= MIN_ALL_CAPS_WORDS
        ):
            return capitals
        for before, word in zip([STOP, *cased], cased, strict=False):
            key = Language.of(lang).lower(word)
            sentence_initial = before in (STOP, QUESTION, "¿") and word[1:] == word[1:].lower()
            if sentence_initial or key in lists.classes["any_case"]:
                continue
            capitals.spellings.setdefault(key, []).append(word)
            if word != key and _is_significant(word, before, lists):
                capitals.significant.setdefault(key, []).append(word)
        return capitals

    def changed(self, other: Capitals) -> Iterator[str]:
        """Yield the words, in lower case, whose capitals differ in the other text."""
        for key in sorted(self.spellings.keys() | other.spellings.keys()):
            ours, theirs = self.spellings.get(key), other.spellings.get(key)
            respelled = ours and theirs and ours != theirs and len({*ours, *theirs}) > 1
            if respelled or self.significant.get(key) != other.significant.get(key):
                yield key


def _is_significant(word: str, before: str, lists: WordLists) -> bool:
    """Return whether a capitalised word is an abbreviation, a symbol, or a name like Turkey."""
    if word[1:] != word[1:].lower() or word.lower() in lists.classes["case_matters"]:
        return True
    if before[-1].isdigit():
        return len(word) <= MAX_SYMBOL_LETTERS
    return len(word) == 1 and not lists.has_lists
