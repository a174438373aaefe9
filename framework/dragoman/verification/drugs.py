"""Compares the drugs that two texts name."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

import regex

from dragoman.verification.analysis import Analysis
from dragoman.verification.mismatch import Mismatch, paired
from dragoman.verification.wordlists import WordLists

_EQUIVALENT_LETTERS = ("ph", "f"), ("th", "t"), ("y", "i"), ("c", "k"), ("z", "k"), ("x", "ks")
_ENDS_LIKE_A_DRUG = regex.compile(r"\w{5,}(?:[aio]n|[aio]l|[io]d|[ai]m|at|ir|[ae]ks)(?<![st]ion)")


def compare_drugs(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Require a counterpart for a drug with a listed stem. Of others, flag only substitutions."""
    missing = _without_counterpart((at for _, at in drugs(source)), source, target)
    added = _without_counterpart((at for _, at in drugs(target)), target, source)
    yield from paired("name", missing, added, strict)
    if strict and not (missing and added):
        for a, b in product(_candidates(source, target), _candidates(target, source)):
            native = source.lists.knows(a) and target.lists.knows(b) and not source.lists.knows(b)
            if not native:
                yield Mismatch("name", a, b)


@lru_cache(maxsize=8192)
def drugs(text: Analysis) -> list[tuple[str, int]]:
    """Return the `spelling_key` and position of each drug that has a listed stem."""
    found = ((spelling_key(word.lower), at) for at, word in text.words if len(word.text) > 5)
    return [(name, at) for name, at in found if text.lists.drug.fullmatch(name)]


def may_be_drug(word: str, lists: WordLists) -> bool:
    name = spelling_key(word)
    return bool(lists.drug.fullmatch(name) or _ENDS_LIKE_A_DRUG.fullmatch(name))


@lru_cache(maxsize=65536)
def spelling_key(word: str) -> str:
    """Return a key that is the same for "penicillin", "Penizillin" and "pénicilline"."""
    word = regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.lower()))
    for old, new in _EQUIVALENT_LETTERS:
        word = word.replace(old, new)
    return regex.sub(r"(?:e?s|[aeo])$", "", regex.sub(r"(.)\1+", r"\1", word))


def _candidates(text: Analysis, other: Analysis) -> list[str]:
    """Return the unlisted words that may be drugs, and have no counterpart."""
    listed = {at for m in text.mentions if m.section != "negation" for at in m.at}
    words = (at for at, w in text.words if at not in listed and may_be_drug(w.text, text.lists))
    return _without_counterpart(words, text, other)


def _without_counterpart(positions: Iterable[int], text: Analysis, other: Analysis) -> list[str]:
    """Return the words that begin no word of `other`. A prefix allows for German compounds."""
    theirs = [spelling_key(word.lower) for _, word in other.words]
    words = (text.tokens[at].text for at in positions)
    return [word for word in words if not any(t.startswith(spelling_key(word)) for t in theirs)]
