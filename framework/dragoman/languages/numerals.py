"""Reads numerals, and writes numbers, times and prices in digits: inverse text normalisation."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, partial

import regex

from dragoman.languages.language import Language
from dragoman.languages.number_words import TEXT2NUM_LANGUAGES, Number
from dragoman.languages.scripts import WORD, folded, is_unspaced

# A number in digits: with spaces between its thousands, a fraction, or with any marks inside.
NUMERAL = r"""(?:
    [1-9]\d{0,2}(?:\ \d{3})+(?:[.,]\d+)?(?![\d-]|\ \d)(?<!\d[\ -][\d\ ,]{5,}+\b)
  | (?:\d+\ )?\d/\d(?![\d/])
  | (?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)* )"""
# A hyphen that is a minus sign, and not that of a range or a code.
MINUS = r"(?<![\w)%°.-]|[\d)]\ )-"

_TOKEN = regex.compile(rf"{WORD}|\S", regex.VERSION1)
_CLOCK_OFFSET = regex.compile(r"\b(\d\d?):([-+]\d\d?)\b")
_SEPARATORS = str.maketrans({"٫": ".", "٬": ",", "،": ",", "؟": "?", "–": "-", "—": "-"})
_COUNT_AND_DOSE = regex.compile(
    r"(?<![\d.,]|\d )(\d\d?) (?=[1-9]\d\d(?![\d.,])(?:[ -]?(?P<unit>\w+)[ -](?P<form>\w+))?)"
)
_INSIDE_NUMERAL = regex.compile(r"(?<=\d[.,:/][-+]?)\d|(?<=\d)[.,:/]\d")
_WORD_AFTER_DIGIT = regex.compile(r"(?<=\d)[ -]?([%°]|\p{L}+)")
_DOSE_FORMS = "tablet", "capsule", "patch"


def with_ascii_marks(text: str) -> str:
    """Write other scripts' decimal marks, commas and dashes as ASCII's."""
    return text.translate(_SEPARATORS)


def values_of(numeral: str, decimal_mark: str) -> set[Fraction]:
    """Return a numeral's values. If the language's decimal mark is unknown, 1,500 has two."""
    if numeral.startswith("-"):
        return {-value for value in values_of(numeral[1:], decimal_mark)}
    if fraction := regex.fullmatch(r"(?:(\d+) )?([1-7])/([2-48])", numeral):
        whole, numerator, denominator = (int(part or 0) for part in fraction.groups())
        return {whole + Fraction(numerator, denominator)} if numerator < denominator else set()
    readings = {}
    for mark, group in (".,", ",."):
        # India groups all but the last three digits in twos.
        whole_part = rf"[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d*"
        if numeral and regex.fullmatch(rf"(?:{whole_part})(?:[{mark}]\d+)?", numeral):
            digits = regex.sub(f"[{group} ]", "", numeral)
            if digits.count(mark) <= 1:
                readings[mark] = Fraction(digits.replace(mark, "."))
    return {readings[decimal_mark]} if decimal_mark in readings else set(readings.values())


def with_counts_apart(text: str, language: Language, separator: str) -> str:
    """Put `separator` between two numbers that look like one, as in "2 500 mg tablets".

    A space parts thousands in most languages, so what follows must be a dose and its form. In
    English it never does.
    """

    def part(found: regex.Match[str]) -> str:
        forms = language.stems(found["form"] or "")
        is_form = any(m.sense in _DOSE_FORMS for m in language.patterns.of_word(forms))
        return found[1] + (separator if is_form or language.code == "en" else " ")

    return _COUNT_AND_DOSE.sub(part, text)


def with_digits(text: str, language: Language, minimum: int = 0) -> str:
    """Write numbers in digits. One-word numbers below `minimum` are left as words."""
    text = _from_words(text, language, minimum)
    for pattern, template in language.rules("numbers"):
        text = pattern.sub(partial(_joined, template=template, language=language), text)
    return _CLOCK_OFFSET.sub(_clock, text)


def has_compound_number(text: str, language: Language) -> bool:
    """Return whether several words form a time, price or fraction, as in "half past eight"."""
    return with_digits(text, language) != _from_words(text, language, 0)


@lru_cache(maxsize=1 << 16)
def is_number(word: str, language: Language) -> bool:
    """Tell whether a word is a number, in digits or spelled out. An article is not."""
    if (word := folded(word)) in language.one or any(map(str.isnumeric, word)):
        return True
    if language.code in TEXT2NUM_LANGUAGES:
        return any(map(str.isnumeric, with_digits(word, language)))
    return word not in language.articles and bool(language.numbers.find([word]))


def _joined(found: regex.Match[str], template: str, language: Language) -> str:
    """Apply a rule that joins numbers into one, unless it would take from a quantity beside them.

    No rule takes a part of a numeral. A number with a unit joins only a decimal or a fraction, and
    never a time or a year: "um 8 Uhr 20 mg" is not about 8:20.
    """
    if any(_INSIDE_NUMERAL.match(found.string, edge) for edge in found.span()):
        return found[0]
    joined, after = found.expand(template), _WORD_AFTER_DIGIT.match(found.string, found.end())
    has_unit = after and language.is_unit(after[1])
    return found[0] if has_unit and not regex.search(r"\d[.,/]\d", joined) else joined


def _from_words(text: str, language: Language, minimum: int) -> str:
    tokens = list(_TOKEN.finditer(text))
    spellings = [token[0] for token in tokens]
    parts: list[str] = []
    done = 0
    for number in language.numbers.find(spellings):
        if _is_sure(number, spellings, language) and not (
            number.end - number.start == 1 and number.value < minimum
        ):
            start, end = tokens[number.start].start(), tokens[number.end - 1].end()
            parts += text[done:start], number.digits
            done = end
    return "".join([*parts, text[done:]])


def _is_sure(number: Number, tokens: list[str], language: Language) -> bool:
    """Tell whether number words can be nothing else, and are a number of their own."""
    own = [folded(token) for token in tokens[number.start : number.end]]
    if language.not_always_numbers.issuperset(own) or "".join(own) in language.not_always_numbers:
        return False
    if number.start and tokens[number.start - 1].isdigit() and language.numbers.scale(own[0]) > 1:
        return False  # the scale of "5 million"
    if len(own) > 1:
        return True
    # The words for one, first and second are articles, pronouns and adverbs too.
    if number.value == 1 or (number.is_ordinal and number.value == 2):
        return False
    if number.value >= 10**6:  # "a million", but not "millions"
        return bool(number.start) and folded(tokens[number.start - 1]) in language.articles
    if language.code in TEXT2NUM_LANGUAGES:
        return "/" not in number.digits  # Spanish "centavo" is a hundredth
    # An inflected form may be another word, and so may one syllable of Chinese or Korean.
    is_syllable = is_unspaced(own[0]) or (language.script == "Kore" and len(own[0]) == 1)
    return bool(language.numbers.parts_of(tokens[number.start])) and not is_syllable


def _clock(found: regex.Match[str]) -> str:
    """Resolve an offset time such as 5:-15, which is how the rules write "a quarter to five"."""
    hour, minute = divmod(int(found[1]) * 60 + int(found[2]), 60)
    return f"{hour or 12}:{minute:02}"
