"""Compares the names, codes and drugs of two texts."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import zip_longest

import regex
from stop_words import get_stop_words

from dragoman.verification.analysis import Analysis
from dragoman.verification.mismatch import Mismatch
from dragoman.verification.patterns import NUMBER, WORD
from dragoman.verification.wordlists import WordLists

MAX_PARTS = 4  # words that a translation may write as one, as in "Uber XL" and "UberXL"


def compare_names(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Without `strict`, names may be transcribed, so only one drug or code for another counts."""
    for find in (_unmatched_drugs, _unmatched_names if strict else _unmatched_codes):
        lost, added = find(source, target), find(target, source)
        pairs = zip_longest(lost, added, fillvalue="") if strict else zip(lost, added, strict=False)
        yield from (Mismatch("name", a, b) for a, b in pairs)


def names(text: Analysis, other: WordLists) -> list[int]:
    """The positions of the words that a translation into the other language must keep."""
    listed = {
        at
        for m in text.mentions
        if m.section not in ("idioms", "before_name", "word")
        for at in m.at
    }
    common = {at for m in text.of("word") for at in m.at}
    titles = {at for m in text.of("before_name") for at in m.at}
    shouted, lists, found = text.text.isupper(), text.lists, []
    for at, word in text.words:
        before = at - 1 - (at - 2 in titles and text.tokens[at - 1].text == ".")
        capital = word.text[0].isupper() and not shouted
        introduced = before in titles and at not in titles
        starts = not introduced and (at == 0 or text.tokens[before].text in ".!?:")
        plain = word.lower in _stop_words(lists.lang)
        if is_foreign(word.text, lists) or _is_code(word.text):
            found.append(at)
        elif introduced and not plain and (capital or at not in listed | common):
            found.append(at)
        elif capital and before in found and before - 1 in titles and at not in listed:
            found.append(at)  # a surname
        elif at in listed or (at in common and len(word.text) > 1) or not capital:
            continue
        elif word.text.isupper() or NUMBER in text.tokens[at - 1].forms and not word.text.istitle():
            if len(word.text) > 1 or not (starts or word.text == "I" or at in titles):
                found.append(at)
        elif lists.capitals_mark_names and not plain and at not in titles:
            # Dictionaries share their names, and not their common words.
            shared = other.knows(word.text) and lists.lemma(word.text) == word.lower
            if not lists.knows(word.text) or (shared and not starts):
                found.append(at)
    return found


def is_foreign(word: str, lists: WordLists) -> bool:
    """Whether the word has a letter that the language does not use, such as ñ in English."""
    return any(letter.isalpha() and letter not in lists.alphabet for letter in word.lower()) and (
        not word.startswith("μ")
    )


@lru_cache(maxsize=8192)
def drugs(text: Analysis) -> list[tuple[str, int]]:
    """Each drug's name in the spelling of `skeleton`, with its position."""
    found = ((skeleton(word.lower), at) for at, word in text.words if len(word.text) > 5)
    return [(name, at) for name, at in found if text.lists.drug.fullmatch(name)]


@lru_cache(maxsize=65536)
def skeleton(word: str) -> str:
    """A spelling in which "penicillin", "Penizillin" and "pénicilline" are one."""
    word = regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.lower()))
    for old, new in ("ph", "f"), ("th", "t"), ("y", "i"), ("c", "k"), ("z", "k"), ("x", "ks"):
        word = word.replace(old, new)
    return regex.sub(r"(?:e?s|[aeo])$", "", regex.sub(r"(.)\1+", r"\1", word))


def _unmatched_drugs(text: Analysis, other: Analysis) -> list[str]:
    """German joins a drug's name to the next word."""
    theirs = [skeleton(word.lower) for _, word in other.words]
    lost = (at for name, at in drugs(text) if not any(word.startswith(name) for word in theirs))
    return [text.tokens[at].text for at in lost]


def _unmatched_codes(text: Analysis, other: Analysis) -> list[str]:
    codes = (at for at, word in text.words if _is_code(word.text))
    return [text.tokens[at].text for at in codes if not _holds(other, text, at)]


def _unmatched_names(text: Analysis, other: Analysis) -> list[str]:
    found = [at for at in names(text, other.lists) if not _holds(other, text, at)]
    translatable = (m for m in text.of("name") if text.tokens[m.at[0]].text[0].isupper())
    senses: dict[int, set[str]] = {}
    for m in translatable:
        senses.setdefault(m.at[0], set()).add(m.sense)
    found += [
        at
        for at, named in senses.items()
        if text.lists.capitals_mark_names
        and not any(("name", sense) in other.senses for sense in named)
        and not _holds(other, text, at)
    ]
    known = {name for name, _ in drugs(text)}
    kept = (text.tokens[at] for at in sorted(set(found)))
    return list(dict.fromkeys(word.text for word in kept if skeleton(word.lower) not in known))


def _holds(other: Analysis, text: Analysis, at: int) -> bool:
    """Whether the other text has the word: as it is, in the genitive, split or in a compound."""
    word = text.tokens[at]
    if at and NUMBER in text.tokens[at - 1].forms and 1 < len(word.text) <= 3:
        if any(t.lower == word.lower and not t.text.islower() for t in other.tokens):
            return any(t.text == word.text for t in other.tokens)  # mU is not MU
    ours, theirs = _joined(text, at), _joined(other)
    if ours & theirs or {word.lower + "s", word.lower.removesuffix("s")} & theirs:
        return True
    return len(word.text) > 3 and any(
        len(rest := t.lower.removeprefix(word.lower)) in range(4, len(t.lower))
        and other.lists.knows(rest)
        for _, t in other.words
    )


def _joined(text: Analysis, around: int | None = None) -> set[str]:
    """Every few neighbouring words written as one; with `around`, those that include that word."""
    kept = [(at, t.lower) for at, t in enumerate(text.tokens) if {WORD, NUMBER} & {*t.forms}]
    runs = (kept[n : n + size] for n in range(len(kept)) for size in range(1, MAX_PARTS + 1))
    return {
        "".join(word for _, word in run).replace("'", "")
        for run in runs
        if around is None or run[0][0] <= around <= run[-1][0]
    }


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word)) or bool(regex.fullmatch(r"\p{Ll}\p{Lu}\w?", word))


@cache
def _stop_words(lang: str) -> frozenset[str]:
    return frozenset(get_stop_words(lang))
