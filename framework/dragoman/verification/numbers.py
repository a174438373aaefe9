"""Compares the quantities of two texts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from dragoman.languages.cldr import PERIODS
from dragoman.languages.patterns import NUMBER, Strength
from dragoman.verification.analysis import Analysis
from dragoman.verification.mismatch import Mismatch, substituted
from dragoman.verification.quantities import NOON, Quantity, quantities, quoted

DOSE_UNITS = "mcg", "mg", "g", "ml", "units", "tablet", "capsule", "drop", "puff"
MIN_CODE_DIGITS = 3  # of a PIN or a telephone number, which a translation may group in another way
_LATE = {("term", sense) for sense in ("afternoon", "evening", "lunch", "nighttime")}
_TIMES_OF_DAY = {("term", "morning"), ("term", "breakfast"), *_LATE}


def compare_quantities(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Compare numbers with their units, their order, and the times and periods that they give."""
    missing, added = _unmatched(source, target), _unmatched(target, source)
    missing += _not_after_noon(source, target, missing)
    by_value: dict[Fraction, list[Quantity]] = defaultdict(list)
    for b in reversed(added):
        for value in b.values:
            by_value[value].append(b)
    left = dict.fromkeys(added)
    for a in missing:
        alike = (found.pop() for value in a.values if (found := by_value[value]))
        if left:
            b = next((q for q in alike if q in left), None) or next(iter(left))
            del left[b]
            kind = b.unit.section if b.unit and a.values & b.values else "number"
            yield Mismatch(kind, quoted(a, source), quoted(b, target))  # type: ignore[arg-type]
        elif _would_show(a, source, target):
            yield Mismatch("number", quoted(a, source), doubt=not target.language.numbers.are_known)
    for b in left:
        if _would_show(b, target, source):
            doubt = not source.language.numbers.are_known
            yield Mismatch("number", "", quoted(b, target), doubt)
    if not (missing or added):
        yield from _lost_repeats(source, target)
    yield from _guessed_times(source, target)
    yield from _swapped_neighbours(source, target)
    yield from _reordered_doses(source, target)
    yield from _changed_periods(source, target)


def _would_show(q: Quantity, text: Analysis, other: Analysis) -> bool:
    """Tell whether a counterpart could be found. Digits mostly stay digits, in any language."""
    is_in_digits = q.text[0].isdigit() and q.text in text.text
    return other.language.numbers.are_known or bool(other.language.locale and is_in_digits)


def _unmatched(text: Analysis, other: Analysis) -> list[Quantity]:
    """List the quantities that need a counterpart, and have none."""

    def stands_for(a: Quantity, b: Quantity) -> bool:
        if not a.unit or b.unit or a.times or b.clock:
            return True
        if a.unit.sense == "year" or (b.text[-1].isalpha() and b.digits):  # an age, or an ordinal
            return True
        if a.unit.strength < Strength.REQUIRED or not other.language.lists(*a.unit.entry):
            return True
        # The unit must be somewhere, and "a" or "each" on its own is no dose.
        counts = b.required or b.values != {1} or NUMBER in other.tokens[b.at].forms
        return counts and a.unit.entry in other.senses

    def may_be_implied(a: Quantity) -> bool:
        """Tell whether it is a 1 that a language with no articles leaves out, or an ordinal."""
        if a.values == {1} and not a.digits and not other.language.lists("number", "1"):
            return True
        return a.text[-1].isalpha() and bool(a.digits) and not other.language.numbers.ordinals

    theirs, regrouped = quantities(other), _regrouped(text, other)
    return [
        a
        for a in quantities(text)
        if a.required
        and a not in regrouped
        and not any(stands_for(a, b) for b in theirs.matching(a))
        and not may_be_implied(a)
    ]


def _regrouped(text: Analysis, other: Analysis) -> set[Quantity]:
    """Find the long strings of digits that the other text has too, in whatever groups."""
    others = set(map(_digits, _runs(other)))
    return {q for run in _runs(text) if _digits(run) in others for q in run}


def _runs(text: Analysis) -> list[list[Quantity]]:
    runs: list[list[Quantity]] = []
    for q in quantities(text):
        if q.digits and not (q.unit or q.clock):
            if not (runs and q.at - runs[-1][-1].at <= 2):
                runs.append([])
            runs[-1].append(q)
    return [run for run in runs if len(_digits(run)) >= MIN_CODE_DIGITS]


def _digits(run: list[Quantity]) -> str:
    return "".join(q.digits for q in run)


def _lost_repeats(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect a run of numbers, such as a code's digits, in which one comes more or less often."""

    def digits(text: Analysis, other: Analysis) -> Counter[str]:
        """Count the digits outside the times that both give, since 3 pm may become 15 Uhr."""
        return Counter(
            digit
            for q in quantities(text)
            if not (q.clock and any(each.clock for each in quantities(other).matching(q)))
            for digit in q.digits or _in_digits(q)
        )

    ours, theirs = digits(source, target), digits(target, source)
    for text, surplus in (source, ours - theirs), (target, theirs - ours):
        for run in _runs(text):
            if len(run) > 2 and surplus.keys() & set(_digits(run)):
                words = text.quote(q.at for q in run)
                yield Mismatch("number", *((words, "") if text is source else ("", words)))


def _in_digits(q: Quantity) -> str:
    return str(min(q.values)) if q.values and (q.required or q.values == {1}) else ""


def _not_after_noon(source: Analysis, target: Analysis, missing: list[Quantity]) -> list[Quantity]:
    """List each "8 pm" that is no longer after noon. "8 Uhr" alone suggests the morning."""
    if _LATE & target.senses or not target.language.locale:
        return []
    known = set(missing)
    return [
        a
        for a in quantities(source)
        if a.clock == "pm" and a not in known and min(a.times) >= NOON + 60
        if not any(min(b.times) >= NOON for b in quantities(target).matching(a))
    ]


def _guessed_times(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect a time that is put in a half of the day which its source does not name."""
    if _TIMES_OF_DAY & source.senses:
        return
    for b in quantities(target):
        if b.clock and len(b.times) == 1 and (readings := quantities(source).matching(b)):
            a, is_late = readings[0], min(b.times) >= NOON + 60
            # With its minutes, a time is most likely by the 24-hour clock.
            is_guess = is_late or (b.clock == "am" and a.text.isdigit())
            if is_guess and all(len(each.times) == 2 for each in readings):
                yield Mismatch("number", a.text, quoted(b, target), doubt=True)


def _swapped_neighbours(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect adjacent numbers that changed places, as in "160 over 95", a range or a date."""

    def neighbours(text: Analysis) -> dict[tuple[object, object], tuple[Quantity, Quantity]]:
        numerals = [q for q in quantities(text) if q.digits]
        return {
            (a.values, b.values): (a, b)
            for a, b in pairwise(numerals)
            if b.at - a.at <= 2 and not (a.clock or b.clock) and a.unit in (None, b.unit)
        }

    theirs = neighbours(target)
    for (first, second), (a, b) in neighbours(source).items():
        is_date = a.at == b.at and 12 < max(a.values | b.values, default=0) <= 31
        if (second, first) in theirs and not ((first, second) in theirs or is_date):
            yield Mismatch("order", f"{a.text}, {b.text}")


def _reordered_doses(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect amounts of one unit whose count or order changed, as in "from 5 mg to 10 mg"."""

    def amounts(text: Analysis, unit: str) -> list[Quantity]:
        return [q for q in quantities(text) if q.required and q.unit and q.unit.sense == unit]

    for unit in DOSE_UNITS:
        ours, theirs = amounts(source, unit), amounts(target, unit)
        values = [{q.values for q in side} for side in (ours, theirs)]
        if values[0] == values[1] and [q.values for q in ours] != [q.values for q in theirs]:
            yield Mismatch("order", ", ".join(quoted(q, source) for q in ours))


def _changed_periods(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect "a day" turned into "a week". A period may be part of an idiom, so it may be left out.

    Beside a dose any word for a period counts, and otherwise only one with an article.
    """

    def periods(text: Analysis, other: Analysis) -> list[str]:
        own = quantities(text)
        matched = {q.unit for q in own if any(b.unit for b in quantities(other).matching(q))}
        counted = {q.unit.at[-1] for q in own if q.unit and (q.required or q.unit in matched)}
        found = [q.unit for q in own if q.unit and not q.required]
        if any(q.unit and q.unit.sense in (*DOSE_UNITS, "times") for q in own):
            found += (m for m in text.of("unit", Strength.OPTIONAL) if m.sense in PERIODS)
        lone = (m for m in found if m.at[-1] not in counted and m.entry not in other.senses)
        return list({m.sense: text.quote(m.at) for m in lone}.values())

    return substituted("unit", periods(source, target), periods(target, source))
