"""Two texts match only if their readings do. The word lists here just name what differs."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from dragoman.language_tags import language_of
from dragoman.meaning.lexicon import Lexicon, lexicon
from dragoman.meaning.reading import Reading, read
from dragoman.meaning.tokens import HYPHEN, MINUS, QUESTION, STATEMENT

Kind = Literal["negation", "number", "unit", "name", "opposite", "roles", "wording"]
_LISTED: tuple[Kind, ...] = ("negation", "number", "unit", "name", "opposite", "roles")


@dataclass(frozen=True)
class Difference:
    """One way in which two texts differ, and the words concerned, in their normal form."""

    kind: Kind
    words: tuple[str, ...]


def differences(text: str, wording: str, lang: str) -> list[Difference]:
    """How the two differ, one entry to a kind.

    If the list is empty, a translation of `wording` may be said for `text`. `lang` is the language
    of both, as a tag such as "en" or "de-AT".
    """
    lang = language_of(lang)
    a, b, known = read(text, lang), read(wording, lang), lexicon(lang)
    found: dict[Kind, list[str]] = {}
    for kind, word in (
        *(_in_marks(a, b, known) if a.words == b.words else _in_words(a, b, known)),
        *_in_case(a, b, known),
    ):
        found.setdefault(kind, []).append(word)
    return [Difference(kind, tuple(dict.fromkeys(words))) for kind, words in found.items()]


def _in_marks(a: Reading, b: Reading, known: Lexicon) -> Iterator[tuple[Kind, str]]:
    """Differences between texts of the same words: in their commas, stops and hyphens."""
    for at, mark in sorted(a.marks ^ b.marks):
        before, after = a.words[at - 1 : at + 1]
        if before in known.lists["negation"]:
            yield "negation", before
        elif after in known.lists["negation"] and before in known.lists["auxiliary"]:
            yield "negation", after
        elif before[-1].isdigit() and after not in known.lists["clause_start"]:
            yield "number", before
        else:
            yield "roles", f"{before}-{after}" if mark == HYPHEN else f"{before}{mark} {after}"


def _in_case(a: Reading, b: Reading, known: Lexicon) -> Iterator[tuple[Kind, str]]:
    """Words that a capital changes. One that the other text lacks is `_in_words`'s to name."""
    for word in a.capitals.changed(b.capitals):
        if a.words != b.words and not (word in a.words and word in b.words):
            continue
        if word in known.lists["roles"]:
            yield "roles", word
        elif any(before[-1].isdigit() for before, each in pairwise(a.words) if each == word):
            yield "unit", word
        else:
            yield "name", word


def _in_words(a: Reading, b: Reading, known: Lexicon) -> Iterator[tuple[Kind, str]]:
    """Words without a counterpart, and words out of order. There is always one or the other."""
    ours, theirs = Counter(a.words), Counter(b.words)
    only_a, only_b = list(ours - theirs), list(theirs - ours)
    for reading, words, others in ((a, only_a, only_b), (b, only_b, only_a)):
        for word in words:
            named = any(form != word for form in reading.capitals.spellings.get(word, ()))
            yield (
                _kind(word, others, named and "capitals_name" in known.lists["traits"], known),
                word,
            )

    shared_a, shared_b = ([w for w in r.words if ours[w] == theirs[w]] for r in (a, b))
    moved = [word for word, other in zip(shared_a, shared_b, strict=True) if word != other]
    for word in moved:
        kind = _kind(word, [], False, known)
        yield (kind if kind in ("negation", "number", "unit") else "roles"), word
    if a.asks != b.asks:
        yield "roles", QUESTION


def _kind(word: str, others: list[str], named: bool, known: Lexicon) -> Kind:
    """What sort of word this is, given the other text's words that have no counterpart."""
    if word in (QUESTION, STATEMENT, "¿", ";", ":", "(", ")", "...", "'d", "'s"):
        return "roles"
    if word == MINUS or any(letter.isnumeric() for letter in word):
        return "number"
    for kind in _LISTED:
        if word in known.lists[kind]:
            return kind
    if not word[0].isalpha():
        return "opposite" if unicodedata.category(word[0]) == "So" and word != "°" else "unit"
    if named:
        return "name"
    for other in others:
        if kind_of_pair := _relation(word, other, known):
            return kind_of_pair
    return "wording"


def _relation(word: str, other: str, known: Lexicon) -> Kind | None:
    """How two words are related, if they are opposites or forms of one word."""
    if not known.known:
        return None
    short, long = sorted((word, other), key=len)
    if long.endswith(short) and long[: -len(short)] in known.lists["negative_prefix"]:
        return "negation"
    if long.startswith(short) and long[len(short) :] in known.lists["negative_suffix"]:
        return "negation"
    if _opposed(word, known) & _stems(other, known):
        return "opposite"
    if word[:2] != other[:2] and word[-3:] != other[-3:]:
        return None
    for shared in range(3, len(short) + 1):
        endings = {f"-{word[shared:]}", f"-{other[shared:]}"}
        beginnings = {f"{word[:-shared]}-", f"{other[:-shared]}-"}
        if (word[:shared] == other[:shared] and endings in known.opposites) or (
            word[-shared:] == other[-shared:] and beginnings in known.opposites
        ):
            return "opposite"
    if _stems(word, known) & _stems(other, known):
        return "roles"
    return None


@lru_cache(maxsize=16384)
def _stems(word: str, known: Lexicon) -> frozenset[str]:
    """What the word may be a form of. This is loose, so it never makes two words match."""
    stems = {word.removesuffix(ending) for ending in known.lists["ending"]}
    return frozenset({word, *(stem + end for stem in stems if len(stem) > 1 for end in ("", "e"))})


@lru_cache(maxsize=16384)
def _opposed(word: str, known: Lexicon) -> frozenset[str]:
    """The stems of the word's listed opposites."""
    stems = _stems(word, known)
    return frozenset(other for pair in known.opposites if pair & stems for other in pair - stems)
