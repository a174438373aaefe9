"""Text normalisation for a voice: writes numbers, units, times, dates and signs as words."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import regex

from dragoman.languages import cldr
from dragoman.languages.dates import with_month_names, with_ordinal_words
from dragoman.languages.language import Language
from dragoman.languages.number_words import NUMBERING
from dragoman.languages.numerals import MINUS, NUMERAL, is_number, values_of, with_counts_apart
from dragoman.languages.scripts import ADDRESS, UNSPACED, normalised
from dragoman.languages.segmentation import in_one_line

MAX_DIGITS = 15  # of a number that anyone would say as a whole
MIN_TELEPHONE_DIGITS = 7
_ADDRESS = regex.compile(ADDRESS, regex.ASCII)
_ROMAN = {"II": "2", "III": "3", "VII": "7", "VIII": "8"}  # the others are words too, as IV is
# Telephone numbers, and others that are said digit by digit.
_CODE = regex.compile(
    r"""(?<![\d.,:/]|\d[ -])(?:
        (?:\+|\(?0(?![.,:]\d)|\(\d)(?:\d|[ ()/-]{1,2}(?=\d)){5,}
      | (?:\d-)?\d{3}(?:[-.]\d{3})?[-.]\d{4} | \d{3}[ ]\d{3}[ ]\d{4} | \d{2,}(?:-\d{2,}){2,}
      | 0\d+ | \d{6,}(?<!000)
    )(?![.,:]?\d)""",
    regex.VERBOSE,
)
_SCHEME = regex.compile(r"(?<![\w.,/-])[\d.,/]+(?:-[\d.,/]*\d){2,}")  # a dose for each meal: 1-0-1
_NEXT_NUMBER = regex.compile(r" \d")
_WORD_BEFORE = regex.compile(r"(?<=\b(\w+) +)")
_SPACE_IN_UNSPACED = regex.compile(rf"(?<={UNSPACED}) (?={UNSPACED}|\p{{P}})", regex.VERSION1)


def spoken(text: str, lang: str) -> str:
    """Write a text as it is said: "1/2 Tablette" is "eine halbe Tablette".

    Numbers and units come from CLDR, and the words between them from the language's file. What
    neither has words for stays as it is written, for the voice to read or to refuse.
    """
    language = Language.of(lang)
    text = normalised(in_one_line(text, language))
    return _reader(language).read(text) if language.numbers.are_known else text


@lru_cache(maxsize=64)
def _reader(language: Language) -> _Reader:
    return _Reader(language)


class _Reader:
    def __init__(self, language: Language) -> None:
        self.language, self.voice = language, language.file.get("voice", {})
        listed = (
            each.split(maxsplit=1) for each in regex.split(r",\s", self.voice.get("signs", ""))
        )
        self.signs: dict[str, str] = language.file.get("spoken", {}) | dict(filter(None, listed))
        self.signs |= {"~": self.signs["≈"]} if "≈" in self.signs else {}
        self.templates: dict[str, str] = self.voice.get("units", {})
        self.units: dict[str, str] = language.shared["symbols"] | self._local_symbols()
        self.units |= {symbol: symbol for symbol in cldr.POWERS}
        self.currencies: dict[str, str] = language.shared["currency_signs"]
        self._quantity = regex.compile(
            rf"""(?:(?P<sign>[<>≤≥±≈~])\ ?)? (?:(?P<currency>\L<currencies>)\ ?|(?P<percent>%))?
            (?P<number>(?:{MINUS})?{NUMERAL}) (?:\ ?[-~]\ ?(?P<last>{NUMERAL}))?
            (?:\ (?P<scale>\p{{L}}+)(?(currency)|(?=\ \L<currencies>)))?
            (?:[ -]?(?P<unit>\L<units>)(?![\p{{Cased}}\d'²³])
              |(?P<noun>\ ?\p{{L}}+)(?=\ ?/\ ?\p{{L}}))?
            (?:(?<=\D)\ ?/\ ?(?P<per>(?:{NUMERAL}\ ?)?(?:\L<units>(?!\p{{Cased}})|\p{{L}}+)))*""",
            regex.VERBOSE,
            units=[*self.units, *self.templates, *self.currencies],
            currencies=[*self.currencies, "$"],
        )

    def read(self, text: str) -> str:
        language = self.language
        text = text.translate(str.maketrans("٫٬–", ".,-"))
        text = _ADDRESS.sub(lambda found: self._with_signs(found[0], r"[^\w]|_"), text)
        text = language.rewrite("voice", with_month_names(text, language))
        text = regex.sub(r"\b\L<roman>\b", lambda found: _ROMAN[found[0]], text, roman=_ROMAN)
        text = with_ordinal_words(self._with_times(text), language)
        text = _SCHEME.sub(lambda f: f[0] if _CODE.match(f[0]) else f[0].replace("-", ", "), text)
        text = _CODE.sub(self._code, text)
        text = with_counts_apart(text, language, ", ")
        text = regex.sub(r"(?<=\d) ?x(?!\p{L})", "×", text)
        text = self._quantity.sub(self._amount, text)
        text = regex.sub(r"(?<=\b\p{Lu}{1,4}|Rh)-(?!\w)", f" {self._minus}", text)  # "HIV-"
        text = self._with_signs(text, r"[\p{S}&@/#]")
        text = regex.sub(r" (?=[\p{Term})](?:\W|$))|(?<=\(|\w-) ", "", " ".join(text.split()))
        return _SPACE_IN_UNSPACED.sub("", text)

    @property
    def _minus(self) -> str:
        return self.language.numbers.spell(-7).replace(self.language.numbers.spell(7), "").strip()

    def _local_symbols(self) -> dict[str, str]:
        """Map the language's own abbreviations, such as мг, to their units."""
        if not (locale := self.language.locale):
            return {}
        short = ((cldr.unit_phrase(locale, sense, 5, "short"), sense) for sense in cldr.MEASURES)
        return {phrase.replace("{0}", "").strip(): sense for phrase, sense in short if phrase}

    def _with_signs(self, text: str, pattern: str) -> str:
        """Replace each sign that matches the pattern by its word, if it has one."""
        return regex.sub(pattern, lambda f: f" {self.signs.get(f[0], f[0]).format('')} ", text)

    def _with_times(self, text: str) -> str:
        if not (templates := self.voice.get("clock")):
            return text

        def time(found: regex.Match[str]) -> str:
            said = templates[found[2] != "00"].format(int(found[1]), int(found[2]))
            return f"{said}," if _NEXT_NUMBER.match(text, found.end()) else said

        after = (
            rf"(?: ?(?:{self.voice['clock_word']})(?!\w))?" if "clock_word" in self.voice else ""
        )
        clock = rf"(?<!\d[:.,]?)([01]?\d|2[0-4]):([0-5]\d)(?![\d:]){after}"
        ranged = self.voice.get("range", "{0}-{1}").format(r"\1", r"\2")
        text = regex.sub(r"(\d\d?:\d\d) ?- ?(\d\d?:\d\d)", ranged, text)
        return regex.sub(clock, time, text)

    def _code(self, found: regex.Match[str]) -> str:
        digits = sum(map(str.isdigit, found[0]))
        after = self._quantity.match(found.string, found.start())
        is_amount = after and (after["unit"] or after["noun"]) and digits < MIN_TELEPHONE_DIGITS + 2
        if is_amount and found[0][0] != "0":
            return found[0]
        groups = map(self._digits, regex.findall(r"\d+", found[0]))
        return f" {'+ ' * found[0].startswith('+')}{', '.join(groups)} "

    def _amount(self, found: regex.Match[str]) -> str:
        """Say a number or a range, with its sign and its units."""
        symbol = found["unit"] or found["currency"] or found["percent"] or ""
        last = found["last"] or found["number"]
        count = max(values_of(last, self.language.decimal_mark), default=Fraction(2))
        if found["scale"]:
            count = Fraction(10**6)
        elif "/" in last and str(count) in self.voice:  # "half a milligram"
            count = Fraction(1)
        template = self._template(symbol, count) + (found["noun"] or "")
        rest = template.format("") + found.string[found.end() : found.end() + 40]
        noun = next(iter(regex.findall(r"^[ -]*(\p{L}[\p{L}\p{M}]*)", rest)), "")
        if found["last"] and "range" in self.voice:
            ends = (self._number(found[end], noun, in_range=True) for end in ("number", "last"))
            said = self.voice["range"].format(*ends)
        elif found["last"]:
            said = f"{found['number']}-{found['last']}"
        else:
            said = self._number(found["number"], noun)
        is_scale = found["scale"] and self.language.numbers.scale(found["scale"]) > 1
        said = template.format(f"{said} {found['scale']}" if is_scale else said)
        said += f" {found['scale']}" if found["scale"] and not is_scale else ""
        for per in found.captures("per"):
            said = self.voice.get("per", "{0}/{1}").format(said, self._denominator(per))
        sign = self.signs.get(found["sign"], found["sign"]) or "{0}"
        said = sign.format(said) if "{0}" in sign else f"{sign} {said}"
        is_joined = found.string[found.end() : found.end() + 1] == "-"  # as in "5-day"
        # Without a pause, "twenty 5 mg tablets" would be heard as 25 mg.
        before = _WORD_BEFORE.match(found.string, found.start())
        counts = symbol or self.language.is_unit(noun)
        pause = "," if counts and before and is_number(before[1], self.language) else ""
        return f"{pause} {said}{'' if is_joined else ' '}"

    def _denominator(self, written: str) -> str:
        if written[0].isdigit():
            return self._quantity.sub(self._amount, written)
        if written in self.units or written in self.templates:
            return regex.sub(r"^\d+ ?", "", self._template(written, Fraction(1)).format("")).strip()
        return written

    def _template(self, symbol: str, count: Fraction) -> str:
        """Give the words for so much of a unit or a currency, with {0} for the number."""
        from babel.numbers import get_currency_name

        locale = self.language.locale
        plural = abs(int(count) if count.denominator == 1 else float(count))
        if symbol in self.templates:
            forms = self.templates[symbol]
            return forms if isinstance(forms, str) else forms[plural != 1]
        if locale and symbol in self.currencies:
            return f"{{0}} {get_currency_name(self.currencies[symbol], plural, locale)}"
        # Arabic's phrases for one and two have no place for the number.
        phrases = (
            cldr.unit_phrase(locale, self.units.get(symbol, ""), n) for n in (plural, 100) if locale
        )
        return next((phrase for phrase in phrases if "{0}" in phrase), f"{{0}} {symbol}".strip())

    def _number(self, numeral: str, noun: str = "", in_range: bool = False) -> str:
        """Spell a numeral, in the gender of the noun that it counts."""
        language, voice = self.language, self.voice
        if numeral.startswith("-"):
            return f"{self._minus} {self._number(numeral[1:], noun, in_range)}"
        is_feminine = "feminine" in voice and bool(
            language.compile(voice["feminine"]).fullmatch(noun)
        )
        values = values_of(numeral, language.decimal_mark) if len(numeral) <= MAX_DIGITS else set()
        if len(values) != 1:
            return self._parts(numeral)
        [value] = values
        if "/" in numeral and (forms := voice.get(str(value))):
            return forms if isinstance(forms, str) else forms[is_feminine]
        if 1000 % value.denominator and "/" in numeral:  # a third has no exact decimal
            return self._parts(numeral)
        if value.denominator > 1:
            return self._decimal(Decimal(value.numerator) / value.denominator)
        rules = NUMBERING
        if noun and noun.lower() not in language.function_words:
            rules = f"spellout-cardinal-{'feminine' if is_feminine else 'masculine'}"
            rules += voice.get("range_case", "") if in_range else ""
        if (
            "year" in voice
            and regex.fullmatch(r"19(?!00)\d\d", numeral)
            and not language.is_unit(noun)
        ):
            rules = voice["year"]
        return language.numbers.spell(int(value), rules)

    def _decimal(self, value: Decimal) -> str:
        if "point" not in self.voice:
            return self.language.numbers.spell(value)
        whole, part = f"{value:f}".split(".")
        return f"{self._number(whole)} {self.voice['point']} {self._digits(part)}"

    def _parts(self, numeral: str) -> str:
        """Say a numeral that is no one number: a ratio, a section's number, or a long code."""
        if numeral.isdigit():
            return self._digits(numeral)
        if whole := regex.fullmatch(r"(\d+) (\d/\d)", numeral):
            return f"{self._number(whole[1])} {self.signs.get('&', '+')} {self._number(whole[2])}"
        first, mark, rest = regex.split(
            "([/:])" if set("/:") & {*numeral} else r"(\D)", numeral, maxsplit=1
        )
        template = self.voice.get("over", f"{{0}}{mark}{{1}}") if mark in "/:" else "{0}, {1}"
        if mark == "." and "." in self.signs:
            template = f"{{0}} {self.signs['.']} {{1}}"
        return template.format(*(self._number(part) if part else "" for part in (first, rest)))

    def _digits(self, digits: str) -> str:
        return " ".join(self.language.numbers.spell(int(digit)) for digit in digits)
