"""All that is known of one language: from its file, from CLDR, and from dictionaries."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import regex
from propcache.api import cached_property

from dragoman.languages import cldr
from dragoman.languages.files import SECTIONS, read_file
from dragoman.languages.number_words import TEXT2NUM_LANGUAGES, NumberWords
from dragoman.languages.patterns import Pattern, PatternSet, Strength
from dragoman.languages.scripts import folded, letter_of
from dragoman.languages.tags import UNDETERMINED, language_of, locale_of, script_of

if TYPE_CHECKING:
    from babel import Locale

# Forms that stand for any word which has a negative prefix.
NEGATED, MAYBE_NEGATED = "¬", "¬¬"
_MIN_STEM = 2  # letters that are left when an affix is taken off
_MIN_NEGATED_STEM = 4  # "units" does not negate "its"


class Language:
    """A language's words and numbers. docs/languages.md describes its file, which may be absent.

    Use `Language.of`, since building one takes a while.
    """

    def __init__(self, code: str, locale: str | None, script: str | None) -> None:
        self.code, self.script, self._locale = code, script, locale
        self.shared = read_file("verification", UNDETERMINED)  # what is alike in all languages
        self.file = {} if code == UNDETERMINED else read_file("verification", code)
        self.articles, self.one = self._listed("articles"), self._listed("one")
        self.not_always_numbers = self._listed("not_always_numbers")
        self.conjunctions, self.ranges = self._listed("conjunctions"), self._listed("ranges")
        self.function_words = self._listed("function_words") | self.articles | self.conjunctions
        self.has_capitals = script in ("Latn", "Cyrl", "Grek", "Armn")
        self.capitals_mark_names: bool = self.file.get("capitals_mark_names", False)
        self.length: float = self.file.get("length", 1.0)
        self.stems = lru_cache(maxsize=65536)(self._stems)
        self.compile = lru_cache(maxsize=None)(self._compile)
        self.numbers = NumberWords(
            code, self.stems, self.knows, self.shared["numerals"] | self.file.get("numerals", {})
        )

    @staticmethod
    @lru_cache(maxsize=256)
    def of(tag: str) -> Language:
        """Give the language of a tag such as "de" or "es-MX". The region sets CLDR's formats."""
        locale = locale_of(tag)
        return _shared(language_of(tag), locale, script_of(tag) if locale else None)

    @cached_property
    def locale(self) -> Locale | None:
        from babel import Locale

        return Locale.parse(self._locale) if self._locale else None

    @cached_property
    def decimal_mark(self) -> str:
        """The point or the comma, or "" if it is not known."""
        from babel.numbers import get_decimal_symbol

        if self.locale and (self.locale.territory or "decimal_mark" not in self.file):
            return get_decimal_symbol(self.locale)
        return self.file.get("decimal_mark", "")

    @cached_property
    def stop_words(self) -> frozenset[str]:
        from stop_words import safe_get_stop_words

        return frozenset(safe_get_stop_words(self.code))

    @cached_property
    def months(self) -> dict[str, int]:
        return cldr.month_names(self.locale) if self.locale else {}

    def lower(self, word: str) -> str:
        """Lower-case a word. `casefold` would merge Maße with Masse."""
        if self.code in ("tr", "az"):
            word = word.replace("I", "ı").replace("İ", "i")
        return word.lower()

    def is_in_script(self, word: str) -> bool:
        """Tell whether a word begins with a letter of the script. Any does, if that is unknown."""
        return not self.script or bool(letter_of(self.script).match(word))

    def has_foreign_letter(self, word: str) -> bool:
        """Tell whether a word has a Latin letter that the language lacks, such as ñ in English."""
        if word.isascii() or "alphabet" not in self.file or word.startswith("μ"):
            return False
        return any(
            c.isalpha() and not (c.isascii() or c in self.file["alphabet"]) for c in word.lower()
        )

    @cached_property
    def has_dictionary(self) -> bool:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        return bool(self.file) and self.code in SUPPORTED_LANGUAGES

    def knows(self, word: str) -> bool:
        """Tell whether the language has the word, in either case."""
        return self._is_in_dictionary(word) or bool(
            self.has_dictionary and self._not_in_dictionary.fullmatch(word)
        )

    def lemma(self, word: str) -> str:
        """Return the word's dictionary form, which for a name has a capital."""
        from simplemma import lemmatize

        if self._is_in_dictionary(word):
            return lemmatize(word, self.code)
        return word.lower() if self.knows(word) else word

    def is_proper_noun(self, word: str) -> bool:
        """Tell whether a capitalised word is a name, as far as the dictionary shows."""
        if not self.has_dictionary:
            return False
        if self.capitals_mark_names:
            return not self.knows(word) or self.lemma(word.lower())[0].isupper()
        # Every noun has a capital, and an unknown compound ends in a noun that is known.
        endings = (word[at:].capitalize() for at in range(3, len(word) - 3))
        return not (self.knows(word) or any(map(self.knows, endings)))

    def _stems(self, word: str) -> tuple[str, ...]:
        """List the word, folded, then its lemma, and what is left of it without its clitics."""
        found = [own := folded(self.lower(word)), folded(self.lemma(word))]
        for bare in self._without(own, "prefixes"):
            # Persian's "more" would be "without", and a suffix.
            found += [bare] if word in self.stop_words else self._without(bare, "suffixes")
        return tuple(dict.fromkeys(found))

    def negation_in(self, word: str) -> str | None:
        """Give NEGATED for a word with a negative prefix, or MAYBE_NEGATED if that is unsure.

        The file gives each prefix the pattern of the lemmas, such as verbs, that it surely negates.
        """
        word = self.lower(word)
        for prefix, lemmas in self.file.get("negative_prefixes", {}).items():
            rest = word.removeprefix(prefix)
            if rest == word or not self._is_in_dictionary(rest):
                continue
            is_headword = self.knows(word) and self.lemma(word).lower().startswith(prefix)
            if not is_headword and self.compile(lemmas).fullmatch(self.lemma(rest)):
                return NEGATED
            if len(rest) >= _MIN_NEGATED_STEM:
                return MAYBE_NEGATED
        return None

    def is_unit(self, word: str) -> bool:
        """Tell whether a word after a number is its unit or its currency."""
        found = self.patterns.of_word(self.stems(word)) if word else []
        return any(m.section in ("unit", "currency") for m in found)

    def rules(self, stage: str) -> list[tuple[regex.Pattern[str], str]]:
        """List a stage's rewriting rules, each as a pattern and its replacement."""
        return self._rules.get(stage, [])

    def rewrite(self, stage: str, text: str) -> str:
        """Apply each of a stage's rewriting rules in turn."""
        for pattern, new in self.rules(stage):
            text = pattern.sub(new, text)
        return text

    def _compile(self, pattern: str) -> regex.Pattern[str]:
        """Compile a regular expression of the file, in which <month> is any month's name."""
        return regex.compile(
            pattern.replace("<month>", r"\L<months>"),
            regex.IGNORECASE,
            months=[*self.months],
            ignore_unused=True,
        )

    @cached_property
    def patterns(self) -> PatternSet:
        """Every entry: the file's, those that all languages share, and CLDR's."""
        found = [*self._own_patterns, *_patterns(self.shared)]
        found += Pattern.parse("negation", "not", f"{NEGATED}, ?{MAYBE_NEGATED}")
        if self.code not in TEXT2NUM_LANGUAGES:
            spelled = self.numbers.cardinals | self.numbers.ordinals
        else:
            cardinals = self.numbers.cardinals.items()
            spelled = self.numbers.ordinals | {w: n for w, n in cardinals if not 1 < n < 100}
        found += (
            p for name, n in spelled.items() for p in Pattern.parse("number", str(n), f"?{name}")
        )
        if self.locale:
            listed = {(each.section, each.sense) for each in self._own_patterns}
            dates = cldr.date_patterns(self.locale, self._listed("not_always_dates"))
            # The file knows better which of a unit's names are common words too.
            for each in *cldr.unit_patterns(self.locale), *dates:
                if each.section == "number" or (each.section, each.sense) not in listed:
                    found.append(each)
            found += cldr.name_patterns(self.locale)
        return PatternSet(found)

    def lists(self, section: str, sense: str = "") -> bool:
        """Tell whether the words for a sense are known, so that their absence means something.

        With no sense, tell whether that holds for any of the section's.
        """
        return (section, sense) in self._entries

    @cached_property
    def _entries(self) -> frozenset[tuple[str, str]]:
        found = {(p.section, sense) for p in self._own_patterns for sense in (p.sense, "")}
        if self.locale:
            found |= {("unit", sense) for sense in cldr.MEASURES}
            found |= {("term", f"weekday {n}") for n in range(7)}
            found |= {("term", f"month {n}") for n in range(1, 13)}
        return frozenset(found)

    @cached_property
    def negators(self) -> frozenset[str]:
        """Every word of a sure negation, such as both of "ne … personne"."""
        negations = (p for p in self._own_patterns if (p.section, p.sense) == ("negation", "not"))
        sure = (each for each in negations if each.strength == Strength.REQUIRED)
        return frozenset(word for each in sure for slot in each.slots for word in slot)

    @cached_property
    def _own_patterns(self) -> list[Pattern]:
        return list(_patterns(self.file))

    @cached_property
    def _rules(self) -> dict[str, list[tuple[regex.Pattern[str], str]]]:
        stages = self.file.get("rules", {}).items()
        return {stage: [(self.compile(old), new) for old, new in rules] for stage, rules in stages}

    @cached_property
    def _not_in_dictionary(self) -> regex.Pattern[str]:
        patterns = f"{self.shared['not_in_dictionary']} {self.file.get('not_in_dictionary', '')}"
        return regex.compile("|".join(patterns.split()), regex.IGNORECASE)

    def _is_in_dictionary(self, word: str) -> bool:
        from simplemma import is_known

        return bool(word) and self.has_dictionary and is_known(word, self.code)

    def _listed(self, key: str) -> frozenset[str]:
        return frozenset(folded(self.file.get(key, "")).split())

    def _without(self, word: str, key: str) -> list[str]:
        """List a word, and what is left of it without each of the file's prefixes or suffixes."""
        remove = word.removeprefix if key == "prefixes" else word.removesuffix
        left = map(remove, folded(self.file.get(key, "")).split())
        return [word, *(stem for stem in left if _MIN_STEM <= len(stem) < len(word))]


@lru_cache(maxsize=64)
def _shared(code: str, locale: str | None, script: str | None) -> Language:
    return Language(code, locale, script)


def _patterns(file: dict[str, Any]) -> Iterator[Pattern]:
    for section in SECTIONS:
        for sense, forms in file.get(section, {}).items():
            yield from Pattern.parse(section, sense, forms)
    for pair, sides in file.get("opposite", {}).items():
        for side, forms in enumerate(sides):
            yield from Pattern.parse("opposite", f"{pair}/{side}", forms)
    for sense, listed in file.get("words", {}).items():
        yield from Pattern.parse("word", sense, ", ".join(listed.split()))
    for section in "idioms", "compounds", "before_name":
        yield from Pattern.parse(section, "", file.get(section, ""))
