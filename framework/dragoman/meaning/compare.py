"""Compares two normalised texts. Any difference counts; the word lists only classify it."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from dragoman.languages import language_of
from dragoman.meaning.reading import NormalForm, read
from dragoman.meaning.tokens import HYPHEN, MINUS, QUESTION, STATEMENT
from dragoman.meaning.wordlists import WordLists, wordlists

Kind = Literal["negation", "number", "unit", "name", "opposite", "roles", "wording"]
_LISTED: tuple[Kind, ...] = ("negation", "number", "unit", "name", "opposite", "roles")


@dataclass(frozen=True)
class Difference:
    """One way in which two texts differ, and the words concerned, in their normal form."""

    kind: Kind
    words: tuple[str, ...]


def differences(text: str, wording: str, lang: str) -> list[Difference]:
    """Return how two texts differ in meaning, with one entry for each kind of difference.

    If the list is empty, a translation of `wording` may be said for `text`. `lang` is the language
    of both, as a tag such as "en" or "de-AT".
    """
    lang = language_of(lang)
    a, b, lists = read(text, lang), read(wording, lang), wordlists(lang)
    compare = _mark_differences if a.words == b.words else _word_differences
    found: dict[Kind, list[str]] = {}
    for kind, word in (*compare(a, b, lists), *_case_differences(a, b, lists)):
        found.setdefault(kind, []).append(word)
    return [Difference(kind, tuple(dict.fromkeys(words))) for kind, words in found.items()]


def _mark_differences(a: NormalForm, b: NormalForm, lists: WordLists) -> Iterator[tuple[Kind, str]]:
    """Yield the differences in commas, stops and hyphens between texts of the same words."""
    for at, mark in sorted(a.punctuation ^ b.punctuation):
        before, after = a.words[at - 1 : at + 1]
        if before in lists.classes["negation"]:
            yield "negation", before
        elif after in lists.classes["negation"] and before in lists.classes["auxiliary"]:
            yield "negation", after
        elif before[-1].isdigit() and after not in lists.classes["clause_start"]:
            yield "number", before
        else:
            yield "roles", f"{before}-{after}" if mark == HYPHEN else f"{before}{mark} {after}"


def _case_differences(a: NormalForm, b: NormalForm, lists: WordLists) -> Iterator[tuple[Kind, str]]:
    """Yield the shared words whose capitals differ."""
    for word in a.capitals.changed(b.capitals):
        if a.words != b.words and not (word in a.words and word in b.words):
            continue
        if word in lists.classes["roles"]:
            yield "roles", word
        elif any(before[-1].isdigit() for before, each in pairwise(a.words) if each == word):
            yield "unit", word
        else:
            yield "name", word


def _word_differences(a: NormalForm, b: NormalForm, lists: WordLists) -> Iterator[tuple[Kind, str]]:
    """Yield the words without a counterpart, and those out of order. There is at least one."""
    ours, theirs = Counter(a.words), Counter(b.words)
    only_a, only_b = list(ours - theirs), list(theirs - ours)
    for form, words, others in ((a, only_a, only_b), (b, only_b, only_a)):
        for word in words:
            named = any(each != word for each in form.capitals.spellings.get(word, ()))
            named = named and "capitals_name" in lists.classes["traits"]
            yield _kind(word, others, named, lists), word

    shared_a, shared_b = ([w for w in r.words if ours[w] == theirs[w]] for r in (a, b))
    moved = [word for word, other in zip(shared_a, shared_b, strict=True) if word != other]
    for word in moved:
        kind = _kind(word, [], False, lists)
        yield (kind if kind in ("negation", "number", "unit") else "roles"), word
    if a.is_question != b.is_question:
        yield "roles", QUESTION


def _kind(word: str, others: list[str], named: bool, lists: WordLists) -> Kind:
    """Classify an unmatched word, given the other text's unmatched words."""
    if word in (QUESTION, STATEMENT, "¿", ";", ":", "(", ")", "...", "'d", "'s"):
        return "roles"
    if word == MINUS or any(letter.isnumeric() for letter in word):
        return "number"
    for kind in _LISTED:
        if word in lists.classes[kind]:
            return kind
    if not word[0].isalpha():
        return "opposite" if unicodedata.category(word[0]) == "So" and word != "°" else "unit"
    if named:
        return "name"
    for other in others:
        if kind_of_pair := _relation(word, other, lists):
            return kind_of_pair
    return "wording"


def _relation(word: str, other: str, lists: WordLists) -> Kind | None:
    """Return how two words are related, if they are antonyms or forms of one word."""
    if not lists.has_lists:
        return None
    short, long = sorted((word, other), key=len)
    if long.endswith(short) and long[: -len(short)] in lists.classes["negative_prefix"]:
        return "negation"
    if long.startswith(short) and long[len(short) :] in lists.classes["negative_suffix"]:
        return "negation"
    if _antonyms(word, lists) & _stems(other, lists):
        return "opposite"
    if word[:2] != other[:2] and word[-3:] != other[-3:]:
        return None
    for shared in range(3, len(short) + 1):
        endings = {f"-{word[shared:]}", f"-{other[shared:]}"}
        beginnings = {f"{word[:-shared]}-", f"{other[:-shared]}-"}
        if (word[:shared] == other[:shared] and endings in lists.opposites) or (
            word[-shared:] == other[-shared:] and beginnings in lists.opposites
        ):
            return "opposite"
    if _stems(word, lists) & _stems(other, lists):
        return "roles"
    return None


@lru_cache(maxsize=16384)
def _stems(word: str, lists: WordLists) -> frozenset[str]:
    """Guess a word's stems. The guess is loose, so it is never used to make words match."""
    stems = {word.removesuffix(ending) for ending in lists.classes["ending"]}
    return frozenset({word, *(stem + end for stem in stems if len(stem) > 1 for end in ("", "e"))})


@lru_cache(maxsize=16384)
def _antonyms(word: str, lists: WordLists) -> frozenset[str]:
    """Return the stems of the word's listed antonyms."""
    stems = _stems(word, lists)
    return frozenset(other for pair in lists.opposites if pair & stems for other in pair - stems)
