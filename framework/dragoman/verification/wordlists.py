"""Loads a language's word lists, from its file and from CLDR."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any

import regex
from stop_words import safe_get_stop_words

from dragoman.languages.tags import UNDETERMINED
from dragoman.verification.patterns import NUMBER, WORDS, Pattern, PatternSet, Strength
from dragoman.word_lists import read_word_lists

_SECTIONS = "number", "unit", "clock", "currency", "comparison", "negation", "term"
_CLDR_UNITS = {
    "mcg": "mass-microgram",
    "mg": "mass-milligram",
    "g": "mass-gram",
    "kg": "mass-kilogram",
    "ml": "volume-milliliter",
    "l": "volume-liter",
    "mm": "length-millimeter",
    "cm": "length-centimeter",
    "km": "length-kilometer",
}
# These are common words too, so they need a counterpart only in a date.
_AMBIGUOUS_MONTHS = {"may", "march", "mars", "august"}


class WordLists:
    """A language's word lists, if it has any, and the symbols that all languages share."""

    def __init__(self, lang: str) -> None:
        shared = read_word_lists("verification", UNDETERMINED)
        data = {} if lang == UNDETERMINED else read_word_lists("verification", lang)
        self.lang, self.has_lists = lang, bool(data)
        self.capitals_mark_names: bool = data.get("capitals_mark_names", False)
        self.alphabet = frozenset("abcdefghijklmnopqrstuvwxyz" + data.get("alphabet", ""))
        self.articles, self.one, self.not_always_numbers, self.conjunctions, self.ranges = (
            frozenset(data.get(key, "").split())
            for key in ("articles", "one", "not_always_numbers", "conjunctions", "ranges")
        )
        self.decimal_mark: str = data.get("decimal_mark", "")
        self.length: float = data.get("length", 1.0)
        self.stop_words = frozenset(safe_get_stop_words(lang) if data else ())
        self.spoken: dict[str, str] = data.get("spoken", {})
        self.scales: dict[str, int] = shared["scales"]
        self.light = frozenset(shared["light"].split())
        self.drug = regex.compile(shared["drug_stems"], regex.VERBOSE)
        words = f"{shared['not_in_dictionary']} {data.get('not_in_dictionary', '')}".split()
        self._not_in_dictionary = regex.compile("|".join(words), regex.IGNORECASE)
        self._rules = {
            stage: [(regex.compile(old, regex.IGNORECASE), new) for old, new in rules]
            for stage, rules in data.get("rules", {}).items()
        }
        cldr = _from_cldr(lang) if data else _cldr_units(lang)
        self.patterns = PatternSet([*_patterns(shared), *_patterns(data), *cldr])
        # Every word of a sure negation, such as both of "ne … personne".
        negations = Pattern.parse("negation", "not", data.get("negation", {}).get("not", ""))
        sure = (each for each in negations if each.strength == Strength.REQUIRED)
        self.negators = frozenset(word for each in sure for slot in each.slots for word in slot)

    def rewrite(self, stage: str, text: str) -> str:
        """Apply each of a stage's rewriting rules in turn."""
        for pattern, new in self._rules.get(stage, []):
            text = pattern.sub(new, text)
        return text

    def knows(self, word: str) -> bool:
        """Return whether the language has the word, in either case."""
        from simplemma import is_known
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        if not (self.has_lists and self.lang in SUPPORTED_LANGUAGES):
            return False
        return is_known(word, self.lang) or bool(self._not_in_dictionary.fullmatch(word))

    def lemma(self, word: str) -> str:
        """Return the word's dictionary form, which for a name has a capital."""
        from simplemma import is_known, lemmatize

        if not self.knows(word):
            return word
        return lemmatize(word, self.lang) if is_known(word, self.lang) else word.lower()


@lru_cache(maxsize=64)
def wordlists(lang: str) -> WordLists:
    return WordLists(lang)


def _patterns(data: dict[str, Any]) -> Iterator[Pattern]:
    for section in (*_SECTIONS, "name"):
        for sense, forms in data.get(section, {}).items():
            yield from Pattern.parse(section, sense, forms)
    for pair, sides in data.get("opposite", {}).items():
        for side, forms in enumerate(sides):
            yield from Pattern.parse("opposite", f"{pair}/{side}", forms)
    for sense, words in data.get("words", {}).items():
        yield from Pattern.parse("word", sense, ", ".join(words.split()))
    for section in "idioms", "before_name":
        yield from Pattern.parse(section, "", data.get(section, ""))


def _from_cldr(lang: str) -> Iterator[Pattern]:
    """Yield patterns for weekdays, months (also as numbers), countries and languages."""
    from babel import Locale, localedata

    if not localedata.exists(lang):
        return
    locale = Locale(lang)
    for number, day in locale.days["format"]["wide"].items():
        yield from Pattern.parse("term", f"weekday {number}", f"{day}, {day}s, ?{day}*".lower())
    for number, month in locale.months["format"]["wide"].items():
        month, short = month.lower(), locale.months["format"]["abbreviated"][number].lower()
        forms = f"?{month}, ?{short.rstrip('.')}"
        dated = f"{month} #, # {month}, # ./of {month}" if month in _AMBIGUOUS_MONTHS else month
        yield from Pattern.parse("term", f"month {number}", f"{dated}, {forms}")
        yield from Pattern.parse("number", str(number), forms)
    for code, name in [*locale.territories.items(), *locale.languages.items()]:
        if len(code) == 2 and (words := regex.findall(r"\p{L}+", name.lower())):
            ending = "*" if len(words[-1]) > 5 else ""  # as an adjective
            yield from Pattern.parse("name", code, " ".join(words) + ending)


def _cldr_units(lang: str) -> Iterator[Pattern]:
    """Yield patterns for dose units after a number, for a language without word lists."""
    from babel import localedata
    from babel.units import format_unit

    if lang == UNDETERMINED or not localedata.exists(lang):
        return
    for (sense, unit), count in product(_CLDR_UNITS.items(), (1, 2, 5, 20)):
        number, *words = regex.findall(rf"(?V1){WORDS}|\d+", format_unit(count, unit, locale=lang))
        if number.isdigit() and words:
            yield from Pattern.parse("unit", sense, " ".join([NUMBER, *words]).lower())
