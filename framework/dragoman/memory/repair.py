"""Repairs a fuzzy match whose source differs from a text only in numbers, names or terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from dragoman.concepts.inventory import sentence_key
from dragoman.data import Term
from dragoman.glossary.terms import occurrences
from dragoman.languages import Language
from dragoman.languages.numerals import with_digits
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import drugs
from dragoman.verification.names import names

_NUMBER = regex.compile(r"(?<![\p{Latin}\d])\d+(?:[.,:]\d+)*(?![\p{Latin}\d])")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\d]*")


class Placeable(NamedTuple):
    """A part of a source whose translation is known without MT."""

    start: int
    end: int
    kind: Literal["term", "number", "name"]
    translation: str


def repaired(
    text: str, source: str, translation: str, lang: str, target: str, glossary: Sequence[Term]
) -> str | None:
    """Edit the `translation` of `source` into one of `text`; None if more than placeables differ.

    The result is yet to be checked.
    """
    glossary = tuple(glossary)
    frame, ours = _frame(text, lang, target, glossary)
    if not ours:
        return None
    other_frame, theirs = _frame(source, lang, target, glossary)
    if frame != other_frame or len(ours) != len(theirs):
        return None
    changes = [(a, b) for a, b in zip(theirs, ours, strict=True) if a.translation != b.translation]
    language, old = Language.of(target), [each.translation for each in theirs]
    if not changes or any(old.count(each.translation) > 1 for each, _ in changes):
        return None
    if not all(_inflect_alike(before, after, language) for before, after in changes):
        return None
    in_digits = with_digits(translation, language)
    return _replaced(translation, changes) or _replaced(in_digits, changes)


@lru_cache(maxsize=64)  # a text is compared with each of its matches
def _frame(
    text: str, lang: str, target: str, glossary: tuple[Term, ...]
) -> tuple[str, list[Placeable]]:
    """Give a text's key with each placeable's kind in its place, and the placeables in order."""
    text, found = with_digits(text, Language.of(lang)), list[Placeable]()
    for each in _placeables(text, lang, target, glossary):
        if all(each.end <= other.start or other.end <= each.start for other in found):
            found.append(each)
    found.sort()
    for each in reversed(found):
        text = f"{text[: each.start]}<{each.kind}>{text[each.end :]}"
    return sentence_key(text), found


def _placeables(text: str, lang: str, target: str, glossary: Sequence[Term]) -> Iterator[Placeable]:
    for term in occurrences(text, glossary, lang, target):
        yield Placeable(term.start, term.end, "term", term.required)
    has_same_mark = Language.of(lang).decimal_mark == Language.of(target).decimal_mark
    marks = str.maketrans(".,", ".," if has_same_mark else ",.")
    for number in _NUMBER.finditer(text):
        yield Placeable(*number.span(), "number", number[0].translate(marks))
    analysis = analyse(text, lang)
    # Countries, large cities and drugs are spelt otherwise in another language.
    translated = analysis.positions("name") | {at for _, at in drugs(analysis)}
    sure = (at for at, is_sure in names(analysis).items() if is_sure and at not in translated)
    copied = {analysis.tokens[at].text for at in sure}
    for word in _WORD.finditer(text):
        if word[0] in copied:
            yield Placeable(*word.span(), "name", word[0])


def _inflect_alike(old: Placeable, new: Placeable, language: Language) -> bool:
    """Tell whether two numbers take the same form of a noun, by CLDR's plural rules."""
    if old.kind != "number":
        return True

    def form(written: str) -> str:
        try:
            number = Decimal(written.replace(language.decimal_mark or ".", "."))
        except InvalidOperation:  # a time or a date
            return regex.sub(r"\d+", "0", written)
        return language.locale.plural_form(number) if language.locale else str(number == 1)

    return form(old.translation) == form(new.translation)


def _replaced(translation: str, changes: list[tuple[Placeable, Placeable]]) -> str | None:
    """Make all the changes at once. Each old placeable must stand there once, uninflected."""
    edits = []
    for old, new in changes:
        alone = rf"(?i)(?<!\p{{Cased}}){regex.escape(old.translation)}(?!\p{{Cased}})"
        places = regex.finditer(_NUMBER if old.kind == "number" else alone, translation)
        found = [each for each in places if each[0].casefold() == old.translation.casefold()]
        if len(found) != 1:
            return None
        written = new.translation
        if found[0][0][0].isupper():
            written = written[0].upper() + written[1:]
        edits.append((*found[0].span(), written))
    for start, end, written in sorted(edits, reverse=True):
        translation = translation[:start] + written + translation[end:]
    return translation
