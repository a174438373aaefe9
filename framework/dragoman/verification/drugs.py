"""Compares the drugs that two texts name."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

import regex

from dragoman.verification.analysis import Analysis
from dragoman.verification.mismatch import Mismatch, paired
from dragoman.verification.wordlists import WordLists

_ALIKE = ("ph", "f"), ("th", "t"), ("y", "i"), ("c", "k"), ("z", "k"), ("x", "ks")
_ENDS_LIKE_A_DRUG = regex.compile(r"\w{5,}(?:[aio]n|[aio]l|[io]d|[ai]m|at|ir|[ae]ks)(?<![st]ion)")


def compare_drugs(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """A drug with a listed stem needs a counterpart. Of others, one for another counts."""
    lost = _without_counterpart((at for _, at in drugs(source)), source, target)
    added = _without_counterpart((at for _, at in drugs(target)), target, source)
    yield from paired("name", lost, added, strict)
    if strict and not (lost and added):
        for a, b in product(_possible(source, target), _possible(target, source)):
            native = source.lists.knows(a) and target.lists.knows(b) and not source.lists.knows(b)
            if not native:
                yield Mismatch("name", a, b)


@lru_cache(maxsize=8192)
def drugs(text: Analysis) -> list[tuple[str, int]]:
    """Each drug with a listed stem, in the spelling of `skeleton`, and its position."""
    found = ((skeleton(word.lower), at) for at, word in text.words if len(word.text) > 5)
    return [(name, at) for name, at in found if text.lists.drug.fullmatch(name)]


def may_be_drug(word: str, lists: WordLists) -> bool:
    name = skeleton(word)
    return bool(lists.drug.fullmatch(name) or _ENDS_LIKE_A_DRUG.fullmatch(name))


@lru_cache(maxsize=65536)
def skeleton(word: str) -> str:
    """A spelling in which "penicillin", "Penizillin" and "pénicilline" are one."""
    word = regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.lower()))
    for old, new in _ALIKE:
        word = word.replace(old, new)
    return regex.sub(r"(?:e?s|[aeo])$", "", regex.sub(r"(.)\1+", r"\1", word))


def _possible(text: Analysis, other: Analysis) -> list[str]:
    """Unlisted words that may be drugs, and have no counterpart."""
    listed = {at for m in text.mentions if m.section != "negation" for at in m.at}
    words = (at for at, w in text.words if at not in listed and may_be_drug(w.text, text.lists))
    return _without_counterpart(words, text, other)


def _without_counterpart(positions: Iterable[int], text: Analysis, other: Analysis) -> list[str]:
    """German joins a drug's name to the next word, so the start of a word is enough."""
    theirs = [skeleton(word.lower) for _, word in other.words]
    words = (text.tokens[at].text for at in positions)
    return [word for word in words if not any(t.startswith(skeleton(word)) for t in theirs)]
