"""Tells which of a translation's rare words its source accounts for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from dragoman.languages import Language, words
from dragoman.languages.numerals import is_number
from dragoman.languages.scripts import folded, is_unspaced
from dragoman.privacy.alignment import is_aligned, is_like_a_name
from dragoman.privacy.rare_words import RareWords, Word, split
from dragoman.verification import Encoder
from dragoman.verification.spelling import MIN_SKELETON, skeleton, spelling_key

MAX_JOINED_WORDS = 4  # that a translation may write as one, as "555 01 23" is "5550123"
MIN_LETTERS_TO_RESPELL = 5
MAX_ADDRESS = 2  # words between commas that may be a form of address, such as "Frau Koch"


@dataclass
class Accounting:
    """The evidence that a word of a translation comes from its source, and not from the corpus."""

    rare_words: RareWords
    source: Language
    target: Language
    encoder: Encoder | None
    # A text's translations by a model that has not seen the corpus; none if there is no such model.
    translate_plainly: Callable[[str], Sequence[str]]

    def brought_in(
        self, text: str, translation: str, terms: Sequence[str] = (), or_unseen: bool = False
    ) -> list[str]:
        """List a translation's rare (or unseen) words that the text does not account for.

        It accounts for a word that it or one of the glossary's `terms` spells, that the encoder
        aligns with one of its words, for which it has a rare word left over, or that the plain
        translator gives for it too. The cheapest evidence is tried first.
        """
        left = self.rare_words.found_in(translation, self.target, or_unseen)
        left = _unspelled(left, self.target, " ".join([text, *terms]), self.source)
        if left and any(is_number(word, self.source) for word in words(text, numbers=True)):
            left = [word for word in left if not word.text.isdigit()]  # the check compares those
        left = self._unaligned(left, translation, text)
        if not left or (self.encoder and self._has_words_left_for(left, text, translation)):
            return []
        if any(self._is_form_of_address(word, translation) for word in left):
            return [word.text for word in left]
        if plain := self.translate_plainly(text):
            left = _unspelled(left, self.target, " ".join(plain), self.target)
        if left and not self.encoder and self._fits_by_count(left, text, translation, plain):
            return []
        return [word.text for word in left]

    def _unaligned(self, found: list[Word], text: str, other: str) -> list[Word]:
        """Keep those of a text's words that the encoder aligns with none of the other text's."""
        return [w for w in found if not (self.encoder and is_aligned(self.encoder, w, text, other))]

    def _has_words_left_for(self, found: list[Word], text: str, translation: str) -> bool:
        """Tell whether the text has an uncommon, untranslated word for each run of these words.

        An encoder knows few such pairs as "heartburn" and "Sodbrennen". No word that may be a name
        counts as one of them, unless the whole is an idiom, such as "Cheers!" and "Prost!".
        """
        assert self.encoder
        own = self._unaligned(self._left_over(text, self.source, translation), text, translation)
        available = sum(not word.is_proper_noun for word in own)
        if any(word.is_proper_noun for word in found):
            return False
        if len(found) == len([*split(translation)]):
            return len(found) <= available
        for word in found:
            if _is_set_off(word, translation) or is_like_a_name(self.encoder, word, translation):
                return False
        return 1 + sum(b.start - a.end > 1 for a, b in pairwise(found)) <= available

    def _is_form_of_address(self, word: Word, translation: str) -> bool:
        if not (self.encoder and _is_set_off(word, translation)):
            return False
        return word.is_proper_noun or is_like_a_name(self.encoder, word, translation)

    def _fits_by_count(
        self, found: list[Word], text: str, translation: str, plain: Sequence[str]
    ) -> bool:
        """Tell, with no encoder, whether the words stand in place of others, and name nobody.

        They must replace as many words of the plain translation. If there is none, the text must
        have an uncommon word that they may translate, or be as long as the translation.
        """
        has_more_phrases = len(_short_phrases(translation)) > len(_short_phrases(text))
        for word in found:
            if word.is_proper_noun or (has_more_phrases and _is_set_off(word, translation)):
                return False
        if plain:
            return len(found) <= len(self._left_over(plain[0], self.target, translation))
        is_no_longer = len([*split(translation)]) <= len([*split(text)])
        return is_no_longer or bool(self._left_over(text, self.source, translation))

    def _left_over(self, text: str, language: Language, translation: str) -> list[Word]:
        """List a text's uncommon words that the translation does not spell."""
        uncommon = self.rare_words.found_in(text, language, or_unseen=True)
        return _unspelled(uncommon, language, translation, self.target)


def _unspelled(found: list[Word], language: Language, text: str, of_text: Language) -> list[Word]:
    """Keep the words, in `language`, that a text lacks even inflected, in parts or transcribed."""
    if not found:
        return found
    said = [word.text for word in split(text)]
    spellings = {stem for word in said for stem in of_text.stems(word)} | {
        folded("".join(said[start : start + n + 1]))
        for start in range(len(said))
        for n in range(MAX_JOINED_WORDS)
    }
    keys = {spelling_key(word) for word in said if len(word) >= MIN_LETTERS_TO_RESPELL}
    sounds = set(map(skeleton, said)) if language.script != of_text.script else set()

    def is_spelled(word: str) -> bool:
        return (
            (is_unspaced(word) and word in text)
            or not spellings.isdisjoint(language.stems(word))
            or (len(word) >= MIN_LETTERS_TO_RESPELL and spelling_key(word) in keys)
            or (len(skeleton(word)) >= MIN_SKELETON and skeleton(word) in sounds)
        )

    return [word for word in found if not is_spelled(word.text)]


def _is_set_off(word: Word, text: str) -> bool:
    return any(word.text in phrase for phrase in _short_phrases(text))


def _short_phrases(text: str) -> list[str]:
    """List the short parts that commas set off from the rest of a text."""
    parts = regex.split(r"[,،，、]", text)
    return [part for part in parts if len(parts) > 1 and len([*split(part)]) <= MAX_ADDRESS]
