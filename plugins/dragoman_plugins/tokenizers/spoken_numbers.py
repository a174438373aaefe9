"""Verbalises numbers and signs, as a speaker would say them."""

import re
from collections.abc import Callable
from functools import lru_cache

from dragoman.languages import Language, spoken

_MAX_DIGITS = 15  # digits in a number that anyone would say as a whole
_RULE_SETS = {
    "cardinal": "spellout-numbering",
    "ordinal": "spellout-ordinal",
    "year": "spellout-numbering-year",
}
_CURRENCIES = {
    "$": ("dollar", "cent", "cents"),
    "€": ("euro", "cent", "cents"),
    "£": ("pound", "penny", "pence"),
}
_SIGNS = {"%": "percent", "&": "and", "@": "at", "+": "plus", "°": "degrees", "½": "a half"}
_SIGN = f"[{''.join(_SIGNS)}]"
_CURRENCY = f"[{''.join(_CURRENCIES)}]"
_WHOLE = r"\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d+"
_AMOUNT = rf"(?<!\d)(?P<whole>{_WHOLE})(?:\.(?P<part>\d+))?"
# In German, "am" is a word, and a noun or a date follows it: "für 2 am Freitag".
_HALF_DAY = r"(?: ?p\.? ?m| ?a[. ] ?m|am| am(?! (?!\w+day|I\b)(?-i:[A-ZÄÖÜ\d])))\b"
_NEEDED = re.compile(rf"\d|{_SIGN}")


@lru_cache(maxsize=4096)
def _name(number: int, lang: str = "en", to: str = "cardinal") -> str:
    return Language.of(lang).numbers.spell(number, _RULE_SETS[to])


def _digits(text: str, lang: str = "en") -> str:
    return " ".join(_name(int(digit), lang) for digit in text if digit.isdecimal())


def _whole(text: str, lang: str = "en", to: str = "cardinal") -> str:
    text = text.replace(",", "")
    if len(text) > _MAX_DIGITS or int(text[0]) == 0:
        return _digits(text, lang)
    return _name(int(text), lang, to)


def _amount(match: re.Match[str]) -> str:
    return _whole(match["whole"]) + (f" point {_digits(match['part'])}" if match["part"] else "")


def _number(match: re.Match[str]) -> str:
    text = match[0]
    if len(text) == 4 and text.startswith("19") and text.isdecimal():
        return _whole(text, to="year")
    if len(text) > 4 and text.isdecimal() and not text.endswith("000"):
        return _digits(text)  # a code: an amount this long has separators, or is round
    return _amount(match)


def _money(match: re.Match[str]) -> str:
    unit, cent, cents = _CURRENCIES[match["sign"]]
    scale = match.groupdict().get("scale") or ""
    if scale or len(match["part"] or "") > 2:
        return f"{_amount(match)}{scale} {unit}s"
    whole, small = _whole(match["whole"]), int((match["part"] or "").ljust(2, "0"))
    large = f"{whole} {unit}" if whole == "one" else f"{whole} {unit}s"
    if not small:
        return large
    change = f"{_name(small)} {cent if small == 1 else cents}"
    return change if whole == "zero" else f"{large} and {change}"


def _time(match: re.Match[str]) -> str:
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    half = f"{match['half'].strip()[0]} m" if match["half"] else ""
    if minute:
        return f"{_name(hour)} {'oh' if minute < 10 else ''} {_name(minute)} {half}"
    return _name(hour) + " " + (half or "o'clock")


def _decade(match: re.Match[str]) -> str:
    return re.sub("y$", "ie", _whole(match[1], to="year")) + "s"


# In order: each rule takes its digits away from those after it.
_RULES: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (rf"(?P<sign>{_CURRENCY}) ?{_AMOUNT}(?P<scale> (?:thousand|[mb]illion)\b)?", _money),
    (rf"{_AMOUNT} ?(?P<sign>{_CURRENCY})", _money),
    (r"(?<!\d)(?:(?:\d[- ])?\(?\d{3}\)?[-. ]{0,2})?\d{3}-\d{4,}", lambda m: _digits(m[0])),
    (r"(?<!\d)\d{3}([-. ])\d{3}\1\d+(?:-\d+)*", lambda m: _digits(m[0])),
    (r"#(?= ?\d)", lambda _: "number"),
    (rf"(?<![\d:])(?P<hour>\d\d?)(?:[:.](?P<minute>[0-5]\d))?(?P<half>{_HALF_DAY})", _time),
    (r"(?<!\d)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?!\d)(?P<half>)(?: o['’]clock)?", _time),
    (rf"(?<!\d)({_WHOLE})(?:st|nd|rd|th)\b", lambda m: _whole(m[1], to="ordinal")),
    (r"(?<!\d)((?:19|20)?[1-9]0)['’]?s\b", _decade),
    (_AMOUNT, _number),
    (_SIGN, lambda m: _SIGNS[m[0]]),
]
_ENGLISH = [(re.compile(pattern, re.IGNORECASE), say) for pattern, say in _RULES]


def spell_english(text: str) -> str:
    for pattern, say in _ENGLISH:
        if not _NEEDED.search(text):
            break
        text = _replace(pattern, say, text)
    return text


def spell_others(text: str, lang: str) -> str:
    """Write a text as a voice is given it, and spell whatever digits that leaves."""
    if not (_NEEDED.search(text) and Language.of(lang).numbers.are_known):
        return text
    return _replace(re.compile(r"\d+"), lambda match: _whole(match[0], lang), spoken(text, lang))


def _replace(pattern: re.Pattern[str], say: Callable[[re.Match[str]], str], text: str) -> str:
    return pattern.sub(lambda match: f" {say(match)} ", text)
