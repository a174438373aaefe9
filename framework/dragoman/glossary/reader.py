"""Reads a glossary from a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dragoman.corpus.validation import normalise_text
from dragoman.data import Term
from dragoman.errors import file_error
from dragoman.files.tables import Header, open_table
from dragoman.glossary.quantities import contradiction
from dragoman.glossary.terms import Glossary, key_of
from dragoman.languages import Language, closest, language_of

MAX_TERMS, MAX_TERM_CHARACTERS = 50_000, 200
_TERM, _TRANSLATION = ["term", "source", "source term"], ["translation", "target", "target term"]
_LANG, _KEEP = ["lang", "language"], ["keep", "do not translate", "dnt"]
_YES = {"yes", "y", "true", "x", "1", "ja", "wahr", "oui", "vrai", *_KEEP}
_NO = {"", "no", "n", "false", "0", "-", "nein", "falsch", "non", "faux"}
_UNTRANSLATED = {"", "-", "–", "=", "dnt", "do not translate"}


class Row(NamedTuple):
    line: int
    text: str
    translation: str | None
    lang: str | None  # if the row states it


def read_glossary(path: Path, languages: Sequence[str]) -> Glossary:
    """Read a table with a column for each of two languages, or with `term` and `translation`.

    A row holds in both directions, unless it states its `lang`.
    """
    names = [_names_of(lang) for lang in languages]
    optional = [*_TRANSLATION, *_LANG, *_KEEP, *names[1]]
    table = open_table(path, [_TERM + names[0]], optional, sheet=None)
    by_language = [_language_column(table, lang) for lang in languages]
    if all(by_language):
        rows = list(_rows(table, str(by_language[0]), by_language[1], languages, True))
    elif term := _column(table, _TERM):
        translation = _column(table, _TRANSLATION)
        if not (translation or _column(table, _KEEP)) and sum(map(bool, table.names)) > 1:
            raise table.lacks(_TRANSLATION[:1], "Give the column of translations that name.")
        rows = list(_rows(table, term, translation, languages, False))
        languages = _oriented(rows, languages)
    else:
        advice = f"Name the columns term and translation, or {' and '.join(languages)}."
        raise table.lacks(_TERM[:1], advice)
    return Glossary.of(_terms(table, rows, languages))


def _names_of(lang: str) -> list[str]:
    """List a language's tag, and its name in English and in itself."""
    from babel import Locale, localedata

    code = language_of(lang)
    known = [Locale(each).languages.get(code) for each in ("en", code) if localedata.exists(each)]
    return [lang, code, *filter(None, known)]


def _column(table: Header, names: Sequence[str]) -> str | None:
    return next(filter(table.has, names), None)


def _language_column(table: Header, lang: str) -> str | None:
    """Find a language's column, which may state a region. A header's names have lost their "-"."""
    regional = (name for name in table.names if len(name) == 4 and name[:2] == language_of(lang))
    return _column(table, _names_of(lang)) or next((n for n in regional if _is_tag(n)), None)


def _is_tag(name: str) -> bool:
    from babel import localedata

    return localedata.exists(f"{name[:2]}_{name[2:].upper()}")


def _rows(
    table: Header, term: str, translation: str | None, languages: Sequence[str], symmetric: bool
) -> Iterator[Row]:
    lang, keep = None if symmetric else _column(table, _LANG), _column(table, _KEEP)
    rows = table.rows(list(filter(None, [term, translation, lang, keep])))
    if len(rows) > MAX_TERMS:
        raise file_error(table.place, None, f"it has more than {MAX_TERMS:,} terms. Use fewer.")
    named = {name.casefold(): each for each in languages for name in _names_of(each)}
    for line, cells in rows:
        text, given, stated, mark = (
            normalise_text(cells[column]) if column else ""
            for column in (term, translation, lang, keep)
        )
        if symmetric and not text:
            text, given = given, ""
        if not (text or given):
            continue
        untranslated = given.casefold() in _UNTRANSLATED or given == text
        own = named.get(stated.casefold()) or closest(stated, languages) if stated else None
        if not any(map(str.isalnum, text)):
            problem = "the term is missing. Write it, or delete the row."
        elif max(len(text), len(given)) > MAX_TERM_CHARACTERS:
            problem = f"a term has more than {MAX_TERM_CHARACTERS} characters. Shorten it."
        elif stated and not own:
            problem = f"'{stated}' is not one of the languages. Write {' or '.join(languages)}."
        elif mark.casefold() not in _YES | _NO:
            problem = f"'{keep}' must be yes or no, not {mark!r}."
        elif mark.casefold() in _YES and not untranslated:
            problem = f"{text!r} has a translation, and is marked to be left alone. Choose one."
        else:
            yield Row(line, text, None if untranslated else given, own)
            continue
        raise file_error(table.place, line, problem)


def _oriented(rows: list[Row], languages: Sequence[str]) -> Sequence[str]:
    """Put the terms' language first: the one in whose dictionary more of them are."""
    a, b = map(Language.of, languages)
    lead = sum(
        sign * (a.knows(word) - b.knows(word))
        for row in rows
        if row.translation and not row.lang
        for sign, text in ((1, row.text), (-1, row.translation))
        for word in text.split()
    )
    return (
        languages if lead >= 0 or not (a.has_dictionary and b.has_dictionary) else languages[::-1]
    )


def _terms(table: Header, rows: list[Row], languages: Sequence[str]) -> list[Term]:
    """Make each row's terms. The way back is left to MT where several terms share a translation."""
    first: dict[tuple[str, str], Row] = {}
    back: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    reverse: dict[tuple[str, str], Term] = {}
    for row in rows:
        earlier = first.setdefault((row.lang or languages[0], key_of(row.text)), row)
        if earlier.translation != row.translation:
            problem = f"{row.text!r} has another translation in line {earlier.line}. Keep one."
            raise file_error(table.place, row.line, problem)
        source = row.lang or languages[0]
        target = languages[0] if source != languages[0] else languages[1]
        if row.translation and (slip := contradiction(row.text, row.translation, source, target)):
            problem = f"{row.translation!r} cannot translate {row.text!r}: {slip}. Correct the row."
            raise file_error(table.place, row.line, problem)
        if not row.lang:
            term = Term(row.translation or row.text, languages[1], row.translation and row.text)
            reverse[key := (term.lang, key_of(term.text))] = term
            back[key].add(term.translation and key_of(term.translation))
    terms = [term for key, term in reverse.items() if len(back[key]) == 1 and key not in first]
    return [Term(row.text, lang, row.translation) for (lang, _), row in first.items()] + terms
