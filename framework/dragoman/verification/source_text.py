"""Rewrites what a speaker said or typed as the plain text that they meant, before MT sees it."""

from __future__ import annotations

from functools import lru_cache

import regex

from dragoman.languages import Language
from dragoman.languages.dates import with_month_names, with_ordinal_words
from dragoman.languages.numerals import with_counts_apart
from dragoman.languages.patterns import Strength
from dragoman.languages.scripts import ADDRESS, WORD
from dragoman.languages.segmentation import in_one_line

MIN_SPOKEN_DIGITS = 3  # in a row, to be a code and not a count
_WORD = regex.compile(WORD, regex.VERSION1)
_CAPITALS = regex.compile(rf"(?a:{ADDRESS})(*SKIP)(*FAIL)|(?<!\d ?)\b\p{{Lu}}+\b(?!-?\d)")


@lru_cache(maxsize=4096)
def as_meant(text: str, lang: str) -> str:
    """Resolve line breaks, emoji, capitals, hesitations, spoken digits, dates and ordinals.

    A text that has none of these stays as it is. The check compares a translation with the result.
    """
    language = Language.of(lang)
    text = _without_shouting(in_one_line(text, language), language)
    text = language.rewrite("disfluencies", text).strip() or text
    text = with_month_names(_with_spoken_digits(text, language), language)
    if language.file.get("ordinals_end_in_a_stop"):  # which would seem to end a sentence
        text = with_ordinal_words(text, language, days=False)
    return _with_counts_in_words(text, language)


def _without_shouting(text: str, language: Language) -> str:
    """Lower-case the common words of a text in capitals, and a negation that is stressed so."""
    is_shouted = text.isupper() and len(_WORD.findall(text)) > 1

    def lowered(found: regex.Match[str]) -> str:
        word, lower = found[0], language.lower(found[0])
        entries = language.patterns.of_word([lower])
        if not is_shouted:
            return lower if len(word) > 2 and lower in language.negators else word
        if any(m.section == "name" and m.sense.isupper() and len(m.sense) > 2 for m in entries):
            return word  # an abbreviation, such as HIV
        if any(m.section == "number" and m.strength == Strength.REQUIRED for m in entries):
            return word if set(word) <= set("IVX") else lower
        after = _WORD.findall(found.string[found.end() : found.end() + 20].partition(".")[0])[:1]
        is_article = (
            lower in language.articles and after and after[0].lower() not in language.function_words
        )
        if lower in language.stop_words and (len(word) > 1 or is_article):
            return lower
        if language.knows(lower):
            lemma = language.lemma(lower)
            return lower.capitalize() if lemma[0].isupper() or len(word) == 1 else lower
        return lower.capitalize() if len(word) > 3 else word

    if not (language.has_capitals and language.has_dictionary):
        return text
    edited = _CAPITALS.sub(lowered, text)
    if not is_shouted:
        return edited
    edited = regex.sub(r"(?<=\d ?)\p{Lu}{4,}\b", lowered, edited)
    return regex.sub(r"(?<=^\W*|[.!?] )\p{Ll}", lambda found: found[0].upper(), edited)


def _with_spoken_digits(text: str, language: Language) -> str:
    """Write a code that is said digit by digit in figures, which the check can count."""
    if not language.numbers.are_known or not language.has_capitals:
        return text
    digits = {language.numbers.spell(n): str(n) for n in range(10)}
    digits |= dict.fromkeys(zeros := language.file.get("zeros", "").split(), "0")
    digit = r"\L<digits>\b"
    run = rf"\b{digit}(?: {digit}){{{MIN_SPOKEN_DIGITS - 1},}}(?:,? {digit})*"

    def in_figures(found: regex.Match[str]) -> str:
        said = found[0].lower().split()
        if len(said) == MIN_SPOKEN_DIGITS and said[1] in zeros:  # "nine oh five" may be a time
            return found[0]
        return _WORD.sub(lambda word: digits.get(word[0].lower(), word[0]), found[0])

    return regex.sub(run, in_figures, text, flags=regex.IGNORECASE, digits=digits)


def _with_counts_in_words(text: str, language: Language) -> str:
    """Write "2 500 mg tablets" as "two 500 mg tablets", since other languages read 2,500."""
    apart = with_counts_apart(text, language, "\0")
    return regex.sub(r"(\d+)\0", lambda found: f"{language.numbers.spell(int(found[1]))} ", apart)
