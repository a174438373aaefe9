"""Finds the entries of word lists in a text's tokens. docs/languages.md has their syntax."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache

from dragoman.languages.scripts import folded, is_unspaced, plain, words

GAP, NUMBER, WORD = "…", "#", "@"
MAX_GAP = 8  # tokens
PUNCTUATION = frozenset(".,;:!?")


class Strength(IntEnum):
    """How much a word list entry demands of the other text."""

    LOOSE = 0  # it may be the counterpart of another word
    OPTIONAL = 1  # it may also contradict one
    REQUIRED = 2  # it also needs a counterpart


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    forms: tuple[str, ...]  # in lower case, then its stems, and NUMBER or WORD if it is one

    @property
    def lower(self) -> str:
        return self.forms[0]


@dataclass(frozen=True, slots=True)
class Mention:
    """An occurrence of a word list entry, at these token positions."""

    section: str
    sense: str
    strength: Strength
    at: tuple[int, ...]

    @property
    def entry(self) -> tuple[str, str]:
        return self.section, self.sense


@dataclass(frozen=True, slots=True)
class Pattern:
    """One form of a word list entry, as a sequence of token slots."""

    section: str
    sense: str
    strength: Strength
    slots: tuple[tuple[str, ...], ...]  # for each token, its alternatives

    @classmethod
    def parse(cls, section: str, sense: str, forms: str) -> Iterator[Pattern]:
        for form in filter(str.strip, re.split(r",\s", forms.strip())):
            bare = form.strip().lstrip("?")
            strength = Strength(2 - len(form.strip()) + len(bare))
            slots = tuple(slot for part in folded(plain(bare)).split() for slot in _slots(part))
            if slots:
                yield cls(section, sense, strength, slots)


def _slots(part: str) -> list[tuple[str, ...]]:
    """Parse what stands between two spaces: a word's alternatives, or words with no spaces."""
    if is_unspaced(part) and "/" not in part:
        return [(word,) for word in words(part)]
    return [("/",) if part == "/" else tuple(part.split("/"))]


class PatternSet:
    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._by_first: dict[str, list[Pattern]] = defaultdict(list)
        forms: set[str] = set()
        for pattern in patterns:
            forms.update(*pattern.slots)
            for form in pattern.slots[0]:
                self._by_first[form].append(pattern)
        self.words = frozenset(form.strip("*+") for form in forms)
        # Each wildcard form under its first letters, so that a word is tried on few.
        self._wildcards: dict[str, list[str]] = defaultdict(list)
        for form in forms:
            if len(form) > 1 and len(parts := re.split(r"[*+]", form)) > 1:
                self._wildcards[max(parts, key=len)[:2]].append(form)
        self._matching_forms = lru_cache(maxsize=65536)(self._find_matching_forms)

    def find(self, tokens: Sequence[Token]) -> list[Mention]:
        forms_at = [self._matching_forms(token.forms) for token in tokens]
        found = {
            Mention(pattern.section, pattern.sense, pattern.strength, at)
            for start, forms in enumerate(forms_at)
            for form in forms
            for pattern in self._by_first.get(form, ())
            if (at := _match(pattern.slots, forms_at, start))
        }
        return sorted(found, key=lambda m: (m.at, m.section, m.sense, m.strength))

    def of_word(self, forms: Sequence[str]) -> list[Mention]:
        """Find the entries that one word matches, on its own or after a number."""
        return [
            m for m in self.find([Token("2", (NUMBER,)), Token("", (*forms, WORD))]) if 1 in m.at
        ]

    def _find_matching_forms(self, forms: tuple[str, ...]) -> frozenset[str]:
        """Return a token's own forms, and the wildcards that match any of them."""
        return frozenset(forms) | {
            wildcard
            for form in forms
            for at in range(len(form))
            for letters in {form[at], form[at : at + 2]}
            for wildcard in self._wildcards.get(letters, ())
            if _compiled(wildcard).fullmatch(form)
        }


@cache
def _compiled(wildcard: str) -> re.Pattern[str]:
    return re.compile(wildcard.replace("*", ".*").replace("+", ".+"))


def _match(
    slots: Sequence[tuple[str, ...]], forms_at: Sequence[frozenset[str]], start: int
) -> tuple[int, ...]:
    """Return the positions that the slots match from `start`, or (). Gaps stop at punctuation."""
    at, positions, reach = start, [], 0
    for slot in slots:
        if slot == (GAP,):
            reach = MAX_GAP
            continue
        while at < len(forms_at) and forms_at[at].isdisjoint(slot):
            if not reach or forms_at[at] & PUNCTUATION:
                return ()
            at, reach = at + 1, reach - 1
        if at == len(forms_at):
            return ()
        positions.append(at)
        at, reach = at + 1, 0
    return tuple(positions)
