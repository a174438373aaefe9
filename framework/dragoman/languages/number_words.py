"""Spells numbers by CLDR's rules, through ICU, and reads number words."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from propcache.api import cached_property

from dragoman.languages.files import is_built_in
from dragoman.languages.scripts import folded, plain, words

TEXT2NUM_LANGUAGES = frozenset({"da", "de", "en", "es", "fr", "it", "nl", "pt"})
NUMBERING = "spellout-numbering"
_GENDERS = "", "-masculine", "-feminine", "-neuter"
_CARDINALS = [
    NUMBERING,
    *(f"spellout-cardinal{form}" for form in (*_GENDERS, "-native", "-native-attributive")),
]
_ORDINALS = [f"spellout-ordinal{form}" for form in (*_GENDERS, "-native")]
_MAX_LETTERS = 20  # of a number word
_SCALES = [10**power for power in (2, 3, 4, 5, 6, 7, 8, 9)]


class Number(NamedTuple):
    """A number that the words from `start` up to `end` spell."""

    start: int
    end: int
    value: float
    digits: str  # with an ordinal's ending, if it is one
    is_ordinal: bool = False


@dataclass
class _Word:
    """A token as text2num takes it."""

    spelling: str

    def text(self) -> str:
        return self.spelling

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


class NumberWords:
    """One language's number words.

    `stems` gives a word and the words that it is a form of, and `knows` whether the dictionary has
    it. `others` are number words that CLDR lacks, with their values.
    """

    def __init__(
        self,
        code: str,
        stems: Callable[[str], Sequence[str]],
        knows: Callable[[str], bool],
        others: Mapping[str, int],
    ) -> None:
        self._code, self._stems, self._knows = code, stems, knows
        self._others = {folded(word): value for word, value in others.items()}

    @cached_property
    def are_known(self) -> bool:
        """Whether CLDR can spell this language's numbers.

        For any other, ICU gives digits, or the words of this computer's own language.
        """
        if not (self._code.isascii() and self._code.isalpha()) or "1" in self.spell(1234):
            return False
        return is_built_in(self._code) or self.spell(1234) != _spelled("qaa", NUMBERING, 1234)

    def spell(self, number: int | Decimal, rules: str = NUMBERING) -> str:
        """Spell a number by one of ICU's rule sets, or by the default if there is no such set."""
        return _spelled(self._code, rules, number)

    def find(self, tokens: Sequence[str]) -> list[Number]:
        """Find the numbers in a text's words and marks. "two three" is two of them."""
        if self._code in TEXT2NUM_LANGUAGES:
            from text_to_num import find_numbers

            found = find_numbers([_Word(token) for token in tokens], self._code, 0)
            return [Number(n.start, n.end, n.value, n.text, n.is_ordinal) for n in found]
        numbers, at = [], 0
        while at < len(tokens):
            value, end = self._parse(tokens, at)
            if end > at:
                numbers.append(Number(at, end, value, str(value)))
            at = max(end, at + 1)
        return numbers

    def scale(self, word: str) -> int:
        """Return what a word multiplies the digits before it by, as in "5 million"; or else 1."""
        if (value := self._others.get(folded(word), 0)) >= _SCALES[1]:
            return value
        if self._code in TEXT2NUM_LANGUAGES:
            return max((int(n.value) for n in self.find([word]) if n.value in _SCALES), default=1)
        value = self._value(word) or 1
        return value if value in _SCALES else 1

    @cached_property
    def cardinals(self) -> dict[str, int]:
        """The value of each word that the language's numbers are made of."""
        if not self.are_known:
            return {}
        values: dict[str, int] = {}
        for rules in _CARDINALS:
            for number in [*range(101), *range(200, 1000, 100), 2000]:
                if len(parts := self._words(number, rules)) == 1:
                    values.setdefault(parts[0], number)
        if len(teen := self._words(13, NUMBERING)) == 2 and teen[0] in values:
            values.setdefault(teen[1], 10 if values[teen[0]] == 3 else 3)
        for scale in _SCALES:
            for count in 1, 2, 3, 5:
                if 1 <= len(parts := self._words(count * scale, NUMBERING)) <= 2:
                    values.setdefault(parts[-1], scale)
        return values | self._others

    @cached_property
    def ordinals(self) -> dict[str, int]:
        """The value of each ordinal up to a hundred. Its words are joined by spaces."""
        spelled = (
            (" ".join(self._words(number, rules)), number)
            for rules in (_ORDINALS if self.are_known else ())
            for number in range(1, 101)
            if self.spell(number, rules) != self.spell(number, "none")
        )
        return {name.removeprefix("ال"): n for name, n in spelled}  # without Arabic's article

    @cached_property
    def _links(self) -> frozenset[str]:
        """The words that join the parts of a number, as "and" does."""
        spelled = (word for number in (21, 101) for word in self._words(number, NUMBERING))
        # Chinese has its zero there, and Arabic may attach its "and" or not.
        return frozenset(word for word in spelled if self._is_link(word)) | {"و"}

    def _is_link(self, word: str) -> bool:
        is_number = any(map(self.parts_of, self._stems(word)))
        return not is_number or self.cardinals.get(word) == 0

    def _words(self, number: int, rules: str) -> list[str]:
        return _words_of(self._code, rules, number)

    def parts_of(self, word: str) -> list[str]:
        """Split a word into number words, the longest first; [] if it is not made of them."""
        parts, rest = [], folded(plain(word))
        if rest not in self.cardinals and self._knows(word):
            return []  # Persian's word for the chest is spelled as "thirty nine"
        while rest:
            ends = range(min(len(rest), _MAX_LETTERS), 0, -1)
            if not (part := next((rest[:end] for end in ends if rest[:end] in self.cardinals), "")):
                return []
            parts.append(part)
            rest = rest.removeprefix(part)
        return parts

    def _value(self, word: str) -> int | None:
        for stem in self._stems(plain(word)):
            if stem in self.cardinals:
                return self.cardinals[stem]
        # Korean and Turkish may write a number as one word.
        value, end = self._parse(parts := self.parts_of(word), 0)
        return value if parts and end == len(parts) else None

    def _parse(self, tokens: Sequence[str], start: int) -> tuple[int, int]:
        """Read the longest number that begins at `start`. Return its value and its end.

        A scale multiplies the smaller parts before it. Other parts add up, as long as each fills
        a place that is still empty.
        """
        parts: list[int] = []
        end = start
        has_ones_first = self.cardinals.get(next(iter(self._words(23, NUMBERING)), "")) == 3
        for at in range(start, len(tokens)):
            if parts and at == end and folded(tokens[at]) in self._links:
                continue
            if (value := self._value(tokens[at])) is None:
                break
            smaller = [part for part in parts if part < value]
            # Ten is a scale where the language says "two ten" for twenty.
            multiplies = value in _SCALES or (value == 10 and len(self._words(20, NUMBERING)) == 2)
            if multiplies and smaller and at == end and value not in parts:
                parts[len(parts) - len(smaller) :] = [sum(smaller) * value]
            elif (
                not parts
                or _fits(value, parts[-1])
                or (has_ones_first and parts[-1] < 10 <= value < 100)
            ):
                parts.append(value)
            else:
                break
            end = at + 1
        return sum(parts), end


def _fits(value: int, before: int) -> bool:
    """Tell whether a value has no more digits than the part before it has final zeros."""
    return before > 0 and before % 10 ** len(str(value)) == 0


@lru_cache(maxsize=256)
def _formatter(code: str, rules: str) -> Any:
    from icu4py.messageformat import MessageFormat

    return MessageFormat(f"{{n,spellout,%{rules}}}", code)


@lru_cache(maxsize=1024)
def _words_of(code: str, rules: str, number: int) -> list[str]:
    return words(folded(plain(_spelled(code, rules, number))))


def _spelled(code: str, rules: str, number: int | Decimal) -> str:
    # Soft hyphens part the words of a compound, and a voice may not know the round zero.
    return _formatter(code, rules).format({"n": number}).replace("\u00ad", "").replace("〇", "零")
