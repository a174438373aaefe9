"""Two texts match only if their readings do. The word lists here just name what differs."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from dragoman.meaning.lexicon import Lexicon, lexicon
from dragoman.meaning.reading import Reading, read
from dragoman.meaning.tokens import PAUSE, QUESTION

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
    lang = lang.lower().replace("_", "-").partition("-")[0]
    a, b, known = read(text, lang), read(wording, lang), lexicon(lang)
    found: dict[Kind, list[str]] = {}
    for kind, word in (
        *(_in_marks(a, b, known) if a.words == b.words else _in_words(a, b, known)),
        *_in_case(a, b, known),
    ):
        found.setdefault(kind, []).append(word)
    return [Difference(kind, tuple(dict.fromkeys(words))) for kind, words in found.items()]


def _in_marks(a: Reading, b: Reading, known: Lexicon) -> Iterator[tuple[Kind, str]]:
    """Differences between texts of the same words: in their pauses and articles."""
    # A recogniser leaves pauses out, but two texts must not put them in different places.
    harmless = known.known and (a.pauses <= b.pauses or b.pauses <= a.pauses)
    for at in sorted(a.pauses ^ b.pauses):
        before, after = a.words[at - 1 : at + 1]
        answers = before in known.lists["answer"] and after in known.lists["clause_start"]
        if before in known.lists["negation"] and not answers:
            yield "negation", before
        elif after in known.lists["negation"] and before in known.lists["auxiliary"]:
            yield "negation", after
        elif before[-1].isdigit() and after not in known.lists["clause_start"]:
            yield "number", before
        elif not harmless:
            yield "roles", f"{before}{PAUSE} {after}"
    ours, theirs = dict(a.articles), dict(b.articles)
    if not (ours.keys() <= theirs.keys() or theirs.keys() <= ours.keys()):
        yield from (("wording", article) for article in (*ours.values(), *theirs.values()))
    for at in sorted(ours.keys() & theirs.keys()):
        if {ours[at], theirs[at]} in known.opposites:
            yield from (("opposite", article) for article in (ours[at], theirs[at]))


def _in_case(a: Reading, b: Reading, known: Lexicon) -> Iterator[tuple[Kind, str]]:
    """Words that a capital changes, such as German Sie and sie."""
    changed = (a.capitalised ^ b.capitalised) & (a.uncapitalised ^ b.uncapitalised)
    for word in sorted(changed & known.lists["case_matters"]):
        yield _kind(word, [], True, known), word


def _in_words(a: Reading, b: Reading, known: Lexicon) -> Iterator[tuple[Kind, str]]:
    """Words without a counterpart, and words out of order. There is always one or the other."""
    ours, theirs = Counter(a.words), Counter(b.words)
    only_a, only_b = list(ours - theirs), list(theirs - ours)
    for reading, words, others in ((a, only_a, only_b), (b, only_b, only_a)):
        for word in words:
            named = word in reading.capitalised and word not in known.lists["clause_start"]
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
    if word in (QUESTION, ";", "¿"):
        return "roles"
    if any(letter.isnumeric() for letter in word):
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
