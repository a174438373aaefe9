"""What a text's capitals say: PET is not pet, nor mU MU, nor Turkey turkey."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from dragoman.meaning.lexicon import Lexicon, lexicon
from dragoman.meaning.tokens import QUESTION, STOP, lower

MIN_SHOUTED_WORDS = 3  # fewer words in capitals may be abbreviations, as in "5 MU"
MAX_SYMBOL_LETTERS = 2


@dataclass(frozen=True, slots=True)
class Capitals:
    """Each word's spellings, in order, by its lower case.

    `spellings` is empty for a text that is all in one case, such as a recogniser's. `marked` has
    the words that such a text cannot be taken to mean.
    """

    spellings: dict[str, list[str]]
    marked: dict[str, list[str]]

    @classmethod
    def of(cls, written: list[str], lang: str) -> Capitals:
        known, found = lexicon(lang), cls({}, {})
        words = [word for word in written if word.lower() != word.upper()]
        if all(map(str.islower, words)) or (
            all(map(str.isupper, words)) and len(words) >= MIN_SHOUTED_WORDS
        ):
            return found
        for before, word in zip([STOP, *written], written, strict=False):
            key = lower(word, lang)
            opens = before in (STOP, QUESTION, "¿") and word[1:] == word[1:].lower()
            if opens or key in known.lists["any_case"]:
                continue
            found.spellings.setdefault(key, []).append(word)
            if word != key and _is_marked(word, before, known):
                found.marked.setdefault(key, []).append(word)
        return found

    def changed(self, other: Capitals) -> Iterator[str]:
        """The words, in lower case, whose capitals differ in the other text."""
        for key in sorted(self.spellings.keys() | other.spellings.keys()):
            ours, theirs = self.spellings.get(key), other.spellings.get(key)
            respelled = ours and theirs and ours != theirs and len({*ours, *theirs}) > 1
            if respelled or self.marked.get(key) != other.marked.get(key):
                yield key


def _is_marked(word: str, before: str, known: Lexicon) -> bool:
    """Whether a word with a capital is an abbreviation, a symbol, or a name that is a word too."""
    if word[1:] != word[1:].lower() or word.lower() in known.lists["case_matters"]:
        return True
    if before[-1].isdigit():
        return len(word) <= MAX_SYMBOL_LETTERS
    return len(word) == 1 and not known.known
