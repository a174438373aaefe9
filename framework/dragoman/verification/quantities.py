"""Finds a text's quantities: each number, with its sign, its unit and its readings as a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

import regex

from dragoman.languages.cldr import PERIODS
from dragoman.languages.numerals import values_of
from dragoman.languages.patterns import NUMBER, WORD, Mention, Strength
from dragoman.languages.scripts import is_unspaced
from dragoman.verification.analysis import Analysis

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
MAX_WORDS_BEFORE_UNIT = 1  # "2 small tablets"
MAX_DIGITS = 40
NOON = 12 * 60
_COMPATIBLE = {"degree", "celsius"}, {"degree", "fahrenheit"}


@dataclass(frozen=True, eq=False)
class Quantity:
    at: int
    text: str
    values: frozenset[Fraction]  # its readings as a number
    times: frozenset[int] = frozenset()  # its readings as a time of day, in minutes
    clock: str | None = None  # "am", "pm" or "oclock", if it surely is a time
    unit: Mention | None = None
    required: bool = True  # whether it needs a counterpart, as "a" and "both" do not
    digits: str = ""
    length: int = 1  # in tokens, with any scale such as "million"

    def matches(self, other: "Quantity") -> bool:
        if self.clock or other.clock:
            return bool(self.times & other.times)
        senses = {q.unit and q.unit.sense for q in (self, other)}
        if len(senses) == 1 or None in senses or senses in _COMPATIBLE:
            return bool(self.values & other.values)
        return bool(self._seconds() & other._seconds())

    def keys(self) -> Iterator[Hashable]:
        """Yield keys, of which any quantity that matches this one shares at least one."""
        yield from self.values
        yield from (("time", time) for time in self.times)
        yield from (("seconds", seconds) for seconds in self._seconds())

    def _seconds(self) -> set[Fraction]:
        seconds = self.unit and SECONDS.get(self.unit.sense)
        return {value * seconds for value in self.values} if seconds else set()


class Quantities(list[Quantity]):
    """A text's quantities in order, with an index so that a comparison takes linear time."""

    def __init__(self, found: list[Quantity]) -> None:
        super().__init__(found)
        self._index: dict[Hashable, dict[object, Quantity]] = defaultdict(dict)
        for q in found:
            alike = q.values, q.times, q.clock, q.unit and q.unit.sense, q.required, q.text
            for key in q.keys():  # noqa: SIM118
                self._index[key].setdefault(alike, q)

    def matching(self, other: Quantity) -> list[Quantity]:
        """List those that match a quantity of another text, leaving out repeats."""
        near = (q for key in other.keys() for q in self._index.get(key, {}).values())  # noqa: SIM118
        return [q for q in near if q.matches(other)]


@lru_cache(maxsize=8192)
def quantities(text: Analysis) -> Quantities:
    return Quantities(_Reader(text).read())


def quoted(q: Quantity, text: Analysis) -> str:
    if q.clock in ("am", "pm"):
        return f"{q.text} {q.clock}"
    return f"{q.text} {text.quote(at for at in q.unit.at if at != q.at)}" if q.unit else q.text


class _Reader:
    def __init__(self, text: Analysis) -> None:
        self.text, self.tokens, self.language = text, text.tokens, text.language
        self.idioms = text.positions("idioms")
        self.starting: dict[int, list[Mention]] = defaultdict(list)  # the surest and longest first
        for section in "unit", "currency", "clock":
            for m in text.of(section):
                self.starting[m.at[0]].append(m)
        for found in self.starting.values():
            found.sort(key=lambda m: (-m.strength, -len(m.at)))
        # The 千 of 千克, a kilogram, is no number.
        self.in_units = {at for m in text.of("unit") for at in m.at[1:]}
        self.times_of_day: dict[int, set[str]] = defaultdict(set)  # by clause
        for m in text.of("term", Strength.REQUIRED):
            if m.sense in ("morning", "evening", "afternoon"):
                self.times_of_day[text.clause_of[m.at[0]]].add(m.sense)

    def read(self) -> list[Quantity]:
        found: list[Quantity] = []
        for at, token in enumerate(self.tokens):
            if NUMBER in token.forms and WORD not in token.forms:
                found += self._numerals(token.text, at)
                if len(found) > 1 and (whole := _joined(*found[-2:])):
                    found[-2:] = [whole]
        scales = {at for q in found for at in range(q.at + 1, q.at + q.length)} | self.in_units
        found += (self._in_words(m) for m in self.text.of("number") if m.at[-1] not in scales)
        found = [self._with_unit(q) for q in sorted(found, key=lambda q: q.at)]
        for n in reversed(range(len(found) - 1)):  # "1 to 2 tablets"
            a, b = found[n], found[n + 1]
            if b.at == a.at + 2 and not (a.unit or a.clock) and self._is_range_link(a.at + 1, b):
                found[n] = replace(a, unit=b.unit, clock=b.clock and "oclock")
                if regex.fullmatch(r"(19|20)\d\d \d\d", f"{a.text} {b.text}"):  # "2010–11"
                    found[n + 1] = replace(b, values=b.values | {Fraction(a.text[:2] + b.text)})
                if (
                    b.length > 1 and a.length == 1 and self._scale(b.at + 1)[0] > 1
                ):  # "2 to 3 million"
                    scaled = {value * self._scale(b.at + 1)[0] for value in a.values}
                    found[n] = replace(found[n], values=a.values | scaled)
        return found

    def _in_words(self, m: Mention) -> Quantity:
        at, value = m.at[-1], Fraction(m.sense)
        counts = NUMBER in self.tokens[at].forms and at not in self.idioms and self._unit(at, 0)
        required = m.strength == Strength.REQUIRED or bool(counts)
        spelled = (
            self.text.quote(m.at) if is_unspaced(self.tokens[at].text) else self.tokens[at].text
        )
        return Quantity(at, spelled, frozenset({value}), _times(m.sense), required=required)

    def _numerals(self, token: str, at: int) -> list[Quantity]:
        """Parse a token as one number or, if it is a date or the like, as each of its parts."""
        numeral = regex.sub(r"\p{L}+$", "", token)
        digits = regex.sub(r"\D", "", numeral)
        mark = self.language.decimal_mark
        values = values_of(numeral, mark) if len(digits) <= MAX_DIGITS else set()
        times = _times(numeral)
        if not (values or times or numeral.lstrip("-") == digits):
            return [q for part in regex.findall(r"\d+", numeral) for q in self._numerals(part, at)]
        scale, length = self._scale(at + 1)
        return [
            Quantity(
                at,
                " ".join([token, *(t.text for t in self.tokens[at + 1 : at + 1 + length])]),
                frozenset(value * scale for value in values),
                times if scale == 1 else frozenset(),
                "oclock" if times and ":" in numeral else None,
                # 2.5 is not 25, however its digits are grouped.
                digits=digits if numeral.replace(" ", "") == digits and scale == 1 else "",
                length=1 + length,
            )
        ]

    def _scale(self, at: int) -> tuple[int, int]:
        """Return the multiplier that follows a numeral, as in "5 million", and its tokens."""
        product, length = 1, 0
        while WORD in (token := self.tokens[at + length]).forms and length < 2:
            if (
                scale := self.language.numbers.scale(token.text)
            ) <= product or at + length in self.in_units:
                break
            product, length = product * scale, length + 1
        return product, length

    def _with_unit(self, q: Quantity) -> Quantity:
        marks = [m for m in self.starting.get(q.at, ()) if m.section == "clock" and q.times]
        if sure := next((m.sense for m in marks if m.strength == Strength.REQUIRED), q.clock):
            q = replace(q, clock=sure)
        parts = self.times_of_day.get(self.text.clause_of[q.at], set())
        if len(q.times) == 2 and (q.clock == "am" or (q.clock != "pm" and parts == {"morning"})):
            q = replace(q, times=frozenset({min(q.times)}))
        elif len(q.times) == 2 and (q.clock == "pm" or (parts and "morning" not in parts)):
            q = replace(q, times=frozenset({max(q.times)}))
        if q.clock:
            return q
        is_article = q.text.lower() in self.language.articles
        reach = MAX_WORDS_BEFORE_UNIT if q.required or is_article else 0
        unit = self._currency_before(q.at) or self._unit(q.at + q.length - 1, reach)
        # Where the file does not tell a time from a length of time, "8 h" may be either.
        may_be_time = marks or (unit and unit.sense == "hour" and not self.language.lists("clock"))
        # "Once a day" says no more than "daily".
        is_once = unit and unit.sense == "times" and q.values == {1}
        times = frozenset() if unit and not may_be_time else q.times
        return replace(q, unit=unit, times=times, required=q.required and not is_once)

    def _currency_before(self, at: int) -> Mention | None:
        """Return the currency sign before a number, unless that belongs to the number before."""
        if (at > 1 and NUMBER in self.tokens[at - 2].forms) or WORD in self.tokens[at - 1].forms:
            return None
        return next((m for m in self.starting.get(at - 1, ()) if m.section == "currency"), None)

    def _unit(self, at: int, reach: int) -> Mention | None:
        """Return the unit that follows the number at `at`, or else the currency before it."""
        for end in range(at + 1, min(at + 2 + reach, len(self.tokens))):
            joined = (m for m in self.starting.get(at, ()) if m.at[1:2] == (end,))
            after = (m for m in self.starting.get(end, ()) if NUMBER not in self.tokens[end].forms)
            # The longest name wins, but in "3 times a day" the day is not what is counted.
            order = sorted(
                [*joined, *after], key=lambda m: (-m.strength, m.sense in PERIODS, -m.at[-1])
            )
            for m in order:
                if m.section != "clock" and (m.strength == Strength.REQUIRED or end == at + 1):
                    return m
            word = self.tokens[end]
            if WORD not in word.forms or len(word.text) < 5:  # short words are not adjectives
                break
        before = self.starting.get(at - 1, ())
        return next((m for m in before if m.section == "currency" and len(m.at) == 1), None)

    def _is_range_link(self, at: int, last: Quantity) -> bool:
        """Return whether the token joins two numbers into a range, or a list of times."""
        word = self.tokens[at].lower
        return word in self.language.ranges | {"-", "~"} or (word == "," and last.clock is not None)


def _joined(a: Quantity, b: Quantity) -> Quantity | None:
    """Join the parts of a number that is written with its scales, as 2万5千 is."""
    if not (a.length > 1 and b.at == a.at + a.length and len(a.values) == len(b.values) == 1):
        return None
    [first], [second] = a.values, b.values
    whole = frozenset({first + second})
    joined = replace(a, text=a.text + b.text, values=whole, length=a.length + b.length)
    return joined if second < first else None


def _times(numeral: str) -> frozenset[int]:
    """Return the times of day that a numeral may mean, in minutes after midnight."""
    found = regex.fullmatch(r"([01]?\d|2[0-4])(?:[:.]?([0-5]\d))?", numeral)
    if not found:
        return frozenset()
    minutes = int(found[1]) % 24 * 60 + int(found[2] or 0)
    twelve_hour = 1 <= int(found[1]) <= 12 and not found[1].startswith("0")
    return frozenset({minutes % NOON, minutes % NOON + NOON} if twelve_hour else {minutes})
