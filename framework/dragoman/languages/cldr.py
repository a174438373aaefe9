"""A language's names for units, currencies, days, months and places, from CLDR through Babel."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import regex

from dragoman.languages.patterns import NUMBER, Pattern
from dragoman.languages.scripts import folded, is_unspaced, normalised, words

if TYPE_CHECKING:
    from babel import Locale

# CLDR's unit for each sense of the word lists. A measure has no other names than CLDR's.
MEASURES = {
    "mcg": "mass-microgram",
    "mg": "mass-milligram",
    "g": "mass-gram",
    "kg": "mass-kilogram",
    "ml": "volume-milliliter",
    "dl": "volume-deciliter",
    "cl": "volume-centiliter",
    "l": "volume-liter",
    "mm": "length-millimeter",
    "cm": "length-centimeter",
    "km": "length-kilometer",
}
PERIODS = {
    name: f"duration-{name}"
    for name in ("second", "minute", "hour", "day", "week", "month", "year")
}
UNITS = {
    **MEASURES,
    **PERIODS,
    "m": "length-meter",
    "mile": "length-mile",
    "pound": "mass-pound",
    "ounce": "mass-ounce",
    "teaspoon": "volume-teaspoon",
    "tablespoon": "volume-tablespoon",
    "percent": "concentr-percent",
    "permille": "concentr-permille",
    "celsius": "temperature-celsius",
    "fahrenheit": "temperature-fahrenheit",
    "degree": "angle-degree",
    "mmhg": "pressure-millimeter-ofhg",
    "kcal": "energy-kilocalorie",
}
# Units that only the voice needs, by their symbols. A dose may be given per square metre of skin.
POWERS = {
    "m²": "area-square-meter",
    "cm²": "area-square-centimeter",
    "km²": "area-square-kilometer",
    "m³": "volume-cubic-meter",
    "cm³": "volume-cubic-centimeter",
}
CURRENCIES = {
    "euro": "EUR",
    "dollar": "USD",
    "pound": "GBP",
    "yen": "JPY",
    "franc": "CHF",
    "rupee": "INR",
    "rouble": "RUB",
    "won": "KRW",
    "lira": "TRY",
    "shekel": "ILS",
    "hryvnia": "UAH",
}
_TIMES_OF_DAY = {
    "am": "morning",
    "morning": "morning",
    "pm": "afternoon",
    "afternoon": "afternoon",
    "evening": "evening",
    "night": "nighttime",
}
_COUNTS = 1, 2, 3, 5, 11, 100  # which between them take every plural form
_MIN_STEM = 5  # letters of a name that its inflected forms and adjectives begin with


def unit_phrase(
    locale: Locale, sense: str, count: float, length: Literal["long", "short"] = "long"
) -> str:
    """Write so much of a unit as a template, such as "{0} milligrams"; "" if CLDR lacks it."""
    from babel.units import format_unit

    if not (unit := UNITS.get(sense) or POWERS.get(sense)):
        return ""
    phrase = normalised(format_unit(count, unit, length, locale=locale))
    return "" if unit in phrase else regex.sub(r"\d(?:[\d.,٫٬ ]*\d)?", "{0}", phrase)


def month_names(locale: Locale) -> dict[str, int]:
    """Map each month's names, in lower case, to its number."""
    contexts = "stand-alone", "format"
    return {name.lower(): n for c in contexts for n, name in locale.months[c]["wide"].items()}


def unit_patterns(locale: Locale) -> Iterator[Pattern]:
    """Yield the names of units and currencies. After a number, a unit needs a counterpart."""
    from babel.numbers import get_currency_name

    for sense in UNITS:
        for phrase in {unit_phrase(locale, sense, count) for count in _COUNTS}:
            for name in _spellings(phrase) if "{0}" in phrase else ():
                # Dates have periods that other languages leave out, as in 2020年 and 2020 года.
                forms = f"?{name}" if sense in PERIODS else f"{NUMBER} {name}, ?{name}"
                yield from Pattern.parse("unit", sense, forms)
    for sense in MEASURES:
        for name in _spellings(unit_phrase(locale, sense, 5, "short")):
            yield from Pattern.parse("unit", sense, f"{NUMBER} {name}")
    for sense, code in CURRENCIES.items():
        for phrase in {get_currency_name(code, count, locale) for count in _COUNTS}:
            yield from Pattern.parse("currency", sense, _optional(_spellings(phrase)))


def date_patterns(locale: Locale, ambiguous: frozenset[str]) -> Iterator[Pattern]:
    """Yield times of day, weekdays and months.

    An `ambiguous` name is a common word too, as May is, and counts only beside a number.
    """
    for names in (locale.day_periods["format"][width] for width in ("wide", "abbreviated")):
        for period, name in names.items():
            if sense := _TIMES_OF_DAY.get(period.rstrip("12")):
                yield from Pattern.parse("term", sense, _optional(_spellings(name)))
    for number, day in locale.days["format"]["wide"].items():
        for name in _spellings(day):
            short = _spellings(locale.days["format"]["abbreviated"][number])
            # Adjectives begin with most of the name, and Chinese mostly uses the short one.
            others = _optional(
                [f"{name[: max(len(name) - 1, _MIN_STEM - 1)]}*", *filter(is_unspaced, short)]
            )
            forms = others if folded(name) in ambiguous else f"{name}, {name}s, {others}"
            yield from Pattern.parse("term", f"weekday {number}", forms)
    for month, number in month_names(locale).items():
        if any(map(str.isdigit, month)):
            continue  # it is written as its number
        short = locale.months["format"]["abbreviated"][number]
        optional = _optional([name := " ".join(words(month)), *_spellings(short)])
        dated = f"{name} #, # {name}, # ./of/de {name}" if folded(name) in ambiguous else name
        yield from Pattern.parse("term", f"month {number}", f"{dated}, {optional}")
        yield from Pattern.parse("number", str(number), optional)


def name_patterns(locale: Locale) -> Iterator[Pattern]:
    """Yield the names of countries, regions, languages and cities, each under CLDR's code."""
    from babel.core import get_global

    # CLDR leaves out a city's name where it is that of its time zone.
    cities = {
        zone: locale.time_zones.get(zone, {}).get("city") or zone.rpartition("/")[2]
        for zone in get_global("zone_territories")
    }
    languages = {code: name for code, name in locale.languages.items() if len(code) == 2}
    for code, name in {**locale.territories, **languages, **cities}.items():
        if parts := words(regex.sub(r"\(.*", "", normalised(name))):
            ending = "*" if len(parts[-1]) > _MIN_STEM else ""
            yield from Pattern.parse("name", code, " ".join(parts) + ending)


def _spellings(phrase: str) -> list[str]:
    """List a name as its words, and also as one word if a zero-width non-joiner parts them."""
    spaced, joined = (" ".join(words(phrase.replace("\u200c", gap))) for gap in (" ", ""))
    return [name.lower() for name in dict.fromkeys([spaced, joined]) if name]


def _optional(names: list[str]) -> str:
    return ", ".join(f"?{name}" for name in names)
