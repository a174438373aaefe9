"""Finds a term in a text: as whole words, inflected, or with an article or a suffix attached."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

from dragoman.languages import Language
from dragoman.languages.scripts import WORD, folded, plain

MAX_ACRONYM = 4  # letters; a term in capitals that is no longer matches only in capitals
MIN_STEM = 3  # letters that a word shares with the term that it is a form of
MAX_WORD = 60  # letters, of a word whose parts are looked up
_TOKEN = regex.compile(rf"{WORD}|\d+|[^\s\u200c]", regex.VERSION1)
_SENTENCE_START = regex.compile(r"(?<=(?:^|[.!?:])\W*)")


class TermSpan(NamedTuple):
    start: int
    end: int
    is_exact: bool  # whether it has the term's own form


def is_acronym(term: str) -> bool:
    return term.isupper() and len(term) <= MAX_ACRONYM


def find(term: str, text: str, language: Language, same_case: bool = False) -> Iterator[TermSpan]:
    """Yield each place where a text has a term. With `same_case`, capitals must match too."""
    wanted, tokens = _words(term), _tokens(text)
    same_case = same_case or is_acronym(term)
    for start in range(len(tokens) - len(wanted) + 1):
        found = tokens[start : start + len(wanted)]
        pairs = [(plain(token[0]), word) for token, word in zip(found, wanted, strict=True)]
        if not all(_is_form(a, b, language, len(wanted) > 1) for a, b in pairs):
            continue
        begin, end = found[0].start(), found[-1].end()
        if _SENTENCE_START.match(text, begin) and not is_acronym(term):
            pairs[0] = pairs[0][1][0] + pairs[0][0][1:], pairs[0][1]
        is_in_code = term.isascii() and text[end : end + 1].isdigit()  # as B is in B12
        if not is_in_code and (not same_case or all(_has_case_of(a, b) for a, b in pairs)):
            yield TermSpan(begin, end, all(folded(a) == folded(b) for a, b in pairs))


def stems_in(text: str, language: Language) -> set[str]:
    return {stem for token in _tokens(text) for stem in _stems(plain(token[0]), language)}


@lru_cache(maxsize=1 << 17)
def first_stems(term: str, language: Language) -> tuple[str, ...]:
    """Give the stems of a term's first word, one of which a text must have to have the term."""
    return language.stems(words[0]) if (words := _words(term)) else ()


def _is_form(word: str, term: str, language: Language, is_phrase: bool) -> bool:
    """Tell whether a word is a form of a term's word.

    In a phrase that word may be inflected itself, as an adjective is to agree with its noun.
    """
    ours, theirs = _stems(word, language), language.stems(term)
    if theirs[0] in ours[:1]:
        return True
    # A term of one word may lose its article, but not its ending: "glasses" is not "glass".
    stems = (s for s in theirs if len(s) >= MIN_STEM or s == theirs[0])
    stems = (s for s in stems if is_phrase or theirs[0].endswith(s))
    return any(
        s in ours[0] or Prefix.similarity(s, ours[0]) >= MIN_STEM or not _is_lemma(word, language)
        for s in stems
        if s in ours
    )


@lru_cache(maxsize=65536)
def _stems(word: str, language: Language) -> tuple[str, ...]:
    """List a word's stems, and the singulars that it may have where the dictionary has none.

    An unknown word inflects as its last part does ("gluco|meters"), or takes an s, as loans do.
    """
    guesses = [word[:-2] + "is"] if word.endswith("ses") else []  # Greek, as in "diagnoses"
    if language.has_dictionary and len(word) <= MAX_WORD and not language.knows(word):
        for at in range(1, len(word) - MIN_STEM + 1):
            guesses += (word[:at] + language.lemma(end) for end in (word[at:], word[at:].title()))
        guesses.append(word.removesuffix("s"))
    return tuple(dict.fromkeys([*language.stems(word), *map(folded, guesses)]))


def _is_lemma(word: str, language: Language) -> bool:
    """Tell whether an irregular form also has forms of its own, as "saw" has and "feet" has not."""
    return folded(language.lemma(word + "s")) == folded(word)


def _has_case_of(word: str, term: str) -> bool:
    shared = Prefix.similarity(word.lower(), term.lower())
    return word[:shared] == term[:shared]


@lru_cache(maxsize=256)
def _tokens(text: str) -> list[regex.Match[str]]:
    return list(_TOKEN.finditer(text))


def _words(term: str) -> list[str]:
    return _TOKEN.findall(plain(term))
