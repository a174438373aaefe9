"""Compares the numbers of two texts, each with its sign and its unit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import regex
from text_to_num import text2num

from dragoman.verification.analysis import Analysis
from dragoman.verification.mismatch import Mismatch, paired
from dragoman.verification.numerals import LANGUAGES
from dragoman.verification.patterns import NUMBER, WORD, Mention, Strength

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
DOSE_UNITS = "mcg", "mg", "g", "ml", "units", "tablet", "capsule", "drop", "puff"
MAX_WORDS_BEFORE_UNIT = 1  # "2 small tablets"
MIN_CODE_DIGITS = 5  # of a telephone number, which a translation may group in another way
MAX_DIGITS = 40
NOON = 12 * 60


@dataclass(frozen=True)
class Quantity:
    at: int
    text: str
    values: frozenset[Fraction]  # its readings as a number
    times: frozenset[int] = frozenset()  # its readings as a time of day, in minutes
    clock: str | None = None  # "am", "pm" or "oclock", if it surely is a time
    unit: Mention | None = None
    required: bool = True  # whether it needs a counterpart, as "a" and "both" do not
    digits: str = ""


def compare_quantities(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Compare numbers. Without `strict`, an unmatched one passes, since it may be in words."""
    ours, theirs = quantities(source), quantities(target)
    missing, added = _unmatched(source, target, strict), _unmatched(target, source, strict)
    missing = _without_regrouped(missing, ours, theirs)
    added = _without_regrouped(added, theirs, ours)
    for a in ours:
        if strict and a.clock == "pm" and a not in missing and not _stays_after_noon(a, target):
            missing.append(a)
    for a in missing:
        b = next((b for b in added if a.values & b.values), added[0] if added else None)
        if b:
            added.remove(b)
            kind = b.unit.section if b.unit and a.values & b.values else "number"
            yield Mismatch(kind, _quote(a, source), _quote(b, target))  # type: ignore[arg-type]
        elif strict:
            yield Mismatch("number", _quote(a, source))
    if strict:
        yield from (Mismatch("number", "", _quote(b, target)) for b in added)
    yield from _swapped_neighbours(source, target)
    if strict:
        yield from _reordered_doses(source, target)
        yield from _changed_periods(source, target)


@lru_cache(maxsize=8192)
def quantities(text: Analysis) -> list[Quantity]:
    found = []
    for at, token in enumerate(text.tokens):
        if NUMBER in token.forms and WORD not in token.forms:
            found += _numerals(token.text, at, text)
    for m in text.of("number"):
        value, word = Fraction(m.sense), text.tokens[m.at[-1]]
        required = m.strength == Strength.REQUIRED or (
            NUMBER in word.forms
            and _unit(m.at[-1], text, 0) is not None
            and m.at[-1] not in text.positions("idioms")
        )
        found.append(
            Quantity(m.at[-1], word.text, frozenset({value}), _times(m.sense), required=required)
        )
    found = [_with_unit(q, text) for q in sorted(found, key=lambda q: q.at)]
    for n in reversed(range(len(found) - 1)):  # "1 to 2 tablets"
        a, b = found[n], found[n + 1]
        if b.at == a.at + 2 and not (a.unit or a.clock) and _is_range_link(a.at + 1, text, b):
            found[n] = replace(a, unit=b.unit, clock=b.clock and "oclock")
    return found


def matches(a: Quantity, b: Quantity) -> bool:
    if a.clock or b.clock:
        return bool(a.times & b.times)
    if not (a.unit and b.unit) or a.unit.sense == b.unit.sense:
        return bool(a.values & b.values)
    ours, theirs = SECONDS.get(a.unit.sense), SECONDS.get(b.unit.sense)
    return bool(ours and theirs and {v * ours for v in a.values} & {v * theirs for v in b.values})


def _unmatched(text: Analysis, other: Analysis, strict: bool) -> list[Quantity]:
    def stands_for(a: Quantity, b: Quantity) -> bool:
        if a.unit and not b.unit and strict and not (a.times or b.clock):
            # The unit must be somewhere, and "a" or "each" on its own is no dose.
            named = (a.unit.section, a.unit.sense) in other.senses
            counts = b.required or b.values != {1} or NUMBER in other.tokens[b.at].forms
            return named and counts and matches(a, b)
        return matches(a, b)

    return [
        a
        for a in quantities(text)
        if a.required and not any(stands_for(a, b) for b in quantities(other))
    ]


def _without_regrouped(
    unmatched: list[Quantity], ours: list[Quantity], theirs: list[Quantity]
) -> list[Quantity]:
    """Drop from `unmatched` the long digit strings that the other text only regroups."""
    others = {"".join(q.digits for q in run) for run in _runs(theirs)}
    same_runs = [run for run in _runs(ours) if "".join(q.digits for q in run) in others]
    return [q for q in unmatched if not any(q in run for run in same_runs)]


def _runs(found: list[Quantity]) -> list[list[Quantity]]:
    runs: list[list[Quantity]] = []
    for q in found:
        if q.digits and not (q.unit or q.clock):
            if not (runs and q.at - runs[-1][-1].at <= 2):
                runs.append([])
            runs[-1].append(q)
    return [run for run in runs if sum(len(q.digits) for q in run) >= MIN_CODE_DIGITS]


def _swapped_neighbours(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect adjacent numbers that changed places, as in "160 over 95", a range or a date."""

    def neighbours(text: Analysis) -> list[tuple[Quantity, Quantity]]:
        numerals = [q for q in quantities(text) if q.digits]
        return [
            (a, b)
            for a, b in pairwise(numerals)
            if b.at - a.at <= 2 and not (a.clock or b.clock) and a.unit in (None, b.unit)
        ]

    theirs = neighbours(target)
    for a, b in neighbours(source):
        is_date = a.at == b.at and 12 < max(a.values | b.values, default=0) <= 31
        kept = any(matches(a, c) and matches(b, d) for c, d in theirs)
        if not (kept or is_date) and any(matches(a, d) and matches(b, c) for c, d in theirs):
            yield Mismatch("order", f"{a.text}, {b.text}")


def _reordered_doses(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect amounts of one unit whose count or order changed, as in "from 5 mg to 10 mg"."""

    def amounts(text: Analysis, unit: str) -> list[Quantity]:
        return [q for q in quantities(text) if q.required and q.unit and q.unit.sense == unit]

    for unit in DOSE_UNITS:
        ours, theirs = amounts(source, unit), amounts(target, unit)
        values = [{q.values for q in side} for side in (ours, theirs)]
        if values[0] == values[1] and [q.values for q in ours] != [q.values for q in theirs]:
            yield Mismatch("order", ", ".join(_quote(q, source) for q in ours))


def _changed_periods(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect "a minute" turned into "an hour". It may be an idiom, so its omission passes."""
    missing, added = (
        [
            _quote(q, text)
            for q in quantities(text)
            if not q.required
            and q.unit
            and (q.unit.section, q.unit.sense) not in other.senses
            and not any(each.unit and matches(q, each) for each in quantities(other))
        ]
        for text, other in ((source, target), (target, source))
    )
    return paired("unit", missing, added, strict=False)


def _stays_after_noon(time: Quantity, target: Analysis) -> bool:
    """Return whether "8 pm" is still after noon. "8 Uhr" alone suggests the morning."""
    late = {("term", "evening"), ("term", "afternoon"), ("term", "lunch"), ("term", "nighttime")}
    midday = min(time.times) < NOON + 60
    return (midday or bool(late & target.senses)) or any(
        matches(time, q) and min(q.times) >= NOON for q in quantities(target)
    )


def _numerals(token: str, at: int, text: Analysis) -> list[Quantity]:
    """Parse a token as one number or, if it is a date or the like, as each of its parts."""
    numeral = regex.sub(r"\p{L}+$", "", token)
    digits = regex.sub(r"\D", "", numeral)
    values = _values(numeral, text.lists.decimal_mark) if len(digits) <= MAX_DIGITS else set()
    times = _times(numeral)
    if values or times or numeral.lstrip("-") == digits:
        scale = _scale(at + 1, text)
        clock = "oclock" if ":" in numeral else None
        scaled = frozenset(value * scale for value in values)
        # 2.5 is not 25, however its digits are grouped.
        plain = digits if numeral.replace(" ", "") == digits else ""
        spelled = token if scale == 1 else f"{token} {text.tokens[at + 1].text}"
        return [Quantity(at, spelled, scaled, times, clock, digits=plain)]
    return [q for part in regex.findall(r"\d+", numeral) for q in _numerals(part, at, text)]


def _values(numeral: str, decimal_mark: str) -> set[Fraction]:
    """Return a numeral's values. If the language's decimal mark is unknown, 1,500 has two."""
    if numeral.startswith("-"):
        return {-value for value in _values(numeral[1:], decimal_mark)}
    if fraction := regex.fullmatch(r"(?:(\d+) )?([1-7])/([2-48])", numeral):
        whole, numerator, denominator = (int(part or 0) for part in fraction.groups())
        return {whole + Fraction(numerator, denominator)} if numerator < denominator else set()
    readings = {}
    for mark, group in (".,", ",."):
        pattern = rf"(?:[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+|\d*)(?:[{mark}]\d+)?"
        if regex.fullmatch(pattern, numeral):
            readings[mark] = Fraction(regex.sub(f"[{group} ]", "", numeral).replace(mark, "."))
    return {readings[decimal_mark]} if decimal_mark in readings else set(readings.values())


def _times(numeral: str) -> frozenset[int]:
    """Return the times of day that a numeral may mean, in minutes after midnight."""
    found = regex.fullmatch(r"([01]?\d|2[0-4])(?:[:.]?([0-5]\d))?", numeral)
    if not found:
        return frozenset()
    minutes = int(found[1]) % 24 * 60 + int(found[2] or 0)
    twelve_hour = 1 <= int(found[1]) <= 12
    return frozenset({minutes % NOON, minutes % NOON + NOON} if twelve_hour else {minutes})


def _scale(at: int, text: Analysis) -> int:
    """Return the multiplier that follows a numeral, as in "5 million", or 1."""
    word = text.tokens[at].lower
    if word.isalpha() and text.lists.lang in LANGUAGES:
        try:
            return max(text2num(word, text.lists.lang), 1)
        except ValueError:
            return 1
    return text.lists.scales.get(word, 1)


def _with_unit(q: Quantity, text: Analysis) -> Quantity:
    marks = [m for m in text.of("clock") if m.at[0] == q.at and q.times]
    if sure := next((m.sense for m in marks if m.strength == Strength.REQUIRED), q.clock):
        q = replace(q, clock=sure)
    parts = {"morning", "evening", "afternoon"} & {
        m.sense
        for m in text.of("term", Strength.REQUIRED)
        if text.clause_of[m.at[0]] == text.clause_of[q.at]
    }
    if len(q.times) == 2 and (q.clock == "am" or (q.clock != "pm" and parts == {"morning"})):
        q = replace(q, times=frozenset({min(q.times)}))
    elif len(q.times) == 2 and (q.clock == "pm" or (parts and "morning" not in parts)):
        q = replace(q, times=frozenset({max(q.times)}))
    if q.clock:
        return q
    is_article = q.text.lower() in text.lists.articles
    unit = _unit(q.at, text, MAX_WORDS_BEFORE_UNIT if q.required or is_article else 0)
    # Without word lists, "8 h" may be a time.
    timeless = unit and not marks and text.lists.has_lists
    return replace(q, unit=unit, times=frozenset() if timeless else q.times)


def _unit(at: int, text: Analysis, reach: int) -> Mention | None:
    """Return the unit that follows the number at `at`, or else the currency before it."""
    units = sorted([*text.of("unit"), *text.of("currency")], key=lambda m: -m.strength)
    before = text.tokens[at - 1]
    if at and WORD not in before.forms and not (at > 1 and NUMBER in text.tokens[at - 2].forms):
        for m in text.of("currency"):
            if m.at == (at - 1,):
                return m
    for end in range(at + 1, min(at + 2 + reach, len(text.tokens))):
        for m in units:
            needed = m.strength == Strength.REQUIRED
            if (m.at == (end,) or m.at[:2] == (at, end)) and (needed or end == at + 1):
                return m
        word = text.tokens[end]
        if WORD not in word.forms or len(word.text) < 5:  # short words are not adjectives
            break
    return next((m for m in text.of("currency") if m.at == (at - 1,)), None)


def _is_range_link(at: int, text: Analysis, last: Quantity) -> bool:
    """Return whether the token joins two numbers into a range, or a list of times."""
    word = text.tokens[at].lower
    return word in text.lists.ranges | {"-"} or (word == "," and last.clock is not None)


def _quote(q: Quantity, text: Analysis) -> str:
    if q.clock in ("am", "pm"):
        return f"{q.text} {q.clock}"
    return f"{q.text} {text.quote(at for at in q.unit.at if at != q.at)}" if q.unit else q.text
