"""Reads dates that are written in digits, and writes ordinals and months as words."""

from __future__ import annotations

from datetime import date

import regex

from dragoman.languages.language import Language

_NUMERIC = regex.compile(
    r"""(?<![\w.,/:-])(?:
        (?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)
      | (?P<first>\d\d?)(?P<mark>[./-])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4}|(?<!-)\d\d)
      | (?P<first>\d\d?)(?P<mark>/)(?P<second>\d\d?)
      | (?P<first>\d\d?)(?P<mark>\.)(?P<second>\d\d?)(?=\.)(?P<stop>\.(?=[ ,;?!]*\p{Ll}|[,;?!]))?
    )(?![\w/]|[.,:-]\d)""",
    regex.VERBOSE,
)
_LEAP_YEAR = 2000  # for a date with no year


def with_month_names(text: str, language: Language) -> str:
    """Write each date in digits with its month's name, as CLDR has it for the language.

    A date with no year counts only after a word of the file's `before_date`, since "1/2" and "3.4"
    are numbers too. One that could be read in two ways stays as it is.
    """
    from babel.dates import format_date, format_skeleton

    cues = language.file.get("before_date", "").split()

    def named(found: regex.Match[str]) -> str:
        before = text[max(found.start() - 20, 0) : found.start()].lower().split()
        if not (found["year"] or (before and before[-1] in cues)):
            return found[0]
        if not (day := _date(found, language)):
            return found[0]
        if len(found["year"] or "") == 4:
            return " ".join(format_date(day, "long", language.locale).split())
        without_year = format_skeleton("MMMMd", day, locale=language.locale)
        return f"{without_year} '{found['year']}" if found["year"] else without_year

    return _NUMERIC.sub(named, text) if language.locale else text


def has_numeric_date(text: str) -> bool:
    return any(found["year"] for found in _NUMERIC.finditer(text))


def with_ordinal_words(text: str, language: Language, days: bool = True) -> str:
    """Spell the ordinals that the file's patterns find. With `days`, those of dates too."""
    for rules, pattern in language.file.get("ordinals", {}).items():

        def spelled(found: regex.Match[str], rules: str = rules) -> str:
            after = found.string[found.end() : found.end() + 20].split()
            if not days and after and after[0].strip(".,?!").lower() in language.months:
                return found[0]
            return language.numbers.spell(int(next(filter(None, found.groups()))), rules)

        text = language.compile(pattern).sub(spelled, text)
    return text


def _date(found: regex.Match[str], language: Language) -> date | None:
    year = int(found["year"]) if len(found["year"] or "") == 4 else _LEAP_YEAR
    if found["month"]:
        readings = [(int(found["month"]), int(found["day"]))]
    else:
        first, second = int(found["first"]), int(found["second"])
        readings = [(m, d) for m, d in {(second, first), (first, second)} if 1 <= m <= 12]
        if (
            len(readings) > 1
            and (is_day_first := _is_day_first(found["mark"], language)) is not None
        ):
            readings = [(second, first) if is_day_first else (first, second)]
    try:
        [(month, day)] = readings
        return date(year, month, day)
    except ValueError:
        return None


def _is_day_first(mark: str, language: Language) -> bool | None:
    """Tell the order of a date's day and month. English has both, so its region must be known."""
    assert language.locale
    pattern = language.locale.date_formats["short"].pattern
    if mark == "." or pattern.startswith("d"):
        return True
    return None if language.code == "en" and not language.locale.territory else False
