"""Reads a glossary from a table or a termbase, and checks its rows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dragoman.corpus.validation import normalise_text
from dragoman.data import Term
from dragoman.errors import file_error
from dragoman.files.markup import is_xml
from dragoman.files.omissions import Omissions
from dragoman.files.tables import HEADER_WITHIN, NO, YES, Header, column_key, open_table
from dragoman.files.text import declared_encoding, decode, read_bytes, suffix_of
from dragoman.glossary.quantities import contradiction
from dragoman.glossary.termbases import RawRow, omegat_entries, tbx_entries
from dragoman.glossary.terms import Glossary, key_of
from dragoman.languages import Language, closest, language_of

MAX_TERMS, MAX_TERM_CHARACTERS = 50_000, 200
_TERM, _TRANSLATION = ["term", "source", "source term"], ["translation", "target", "target term"]
_LANG, _KEEP = ["lang", "language"], ["keep", "do not translate", "dnt"]
_KEPT = {*YES, *_KEEP}
_OMEGAT_SUFFIXES = ".txt", ".tsv", ".tab", ".utf8"
_UNTRANSLATED = {"", "-", "–", "=", "dnt", "do not translate"}


class TermPair(NamedTuple):
    line: int
    text: str
    translation: str | None
    lang: str | None  # if the row states it


def read_glossary(path: Path, languages: Sequence[str]) -> Glossary:
    """Read a TBX file, an OmegaT glossary or a table. The user is told what was left out."""
    data, omissions = read_bytes(path), Omissions(path, "terms")
    if suffix_of(path) == ".tbx" or is_xml(data):
        entries = tbx_entries(path, data, languages, omissions)
    elif lines := _omegat_lines(path, data, languages):
        entries = omegat_entries(lines, omissions)
    else:
        return _from_table(path, languages)
    rows = _checked(path, entries, languages)
    terms = _terms(path, rows, _oriented(rows, languages), omissions)
    omissions.tell()
    if not terms:
        problem = f"no term is in both {' and '.join(languages)}."
        raise file_error(path, None, f"{problem} Give a glossary for these languages.")
    return Glossary.of(terms)


def _omegat_lines(path: Path, data: bytes, languages: Sequence[str]) -> list[str]:
    """Return a file's lines if it is OmegaT's: it has tabs, and unlike a table, no header."""
    if suffix_of(path) not in _OMEGAT_SUFFIXES:
        return []
    lines = decode(path, data, declared_encoding(path, data)).split("\n")
    is_marked = "-*-" in lines[0]  # as OmegaT begins a file, in which "source" may be a term
    rows = [line.strip().split("\t") for line in lines if line.strip() and line[0] != "#"]
    headers = [[*map(column_key, row)] for row in rows[:HEADER_WITHIN]]
    columns = _TERM, _TRANSLATION, _LANG, _KEEP, *map(_names_of, languages)
    named = [sum(bool(_column(header, names)) for names in columns) for header in headers]
    has_header = max(named, default=0) > 1 or (any(named[:1]) and not is_marked)
    has_tabs = is_marked or 2 * sum(len(row) > 1 for row in rows) >= len(rows)
    return lines if has_tabs and not has_header else []


def _from_table(path: Path, languages: Sequence[str]) -> Glossary:
    """Read a table with a column for each of two languages, or with `term` and `translation`."""
    names = [_names_of(lang) for lang in languages]
    optional = [*_TRANSLATION, *_LANG, *_KEEP, *names[1]]
    table = open_table(path, [_TERM + names[0]], optional, sheet=None)
    by_language = [_column(table.names, each) for each in names]
    keep = _column(table.names, _KEEP)
    if all(by_language):
        entries = _entries(table, [*by_language, None, keep])
        filled = (e if e.text else e._replace(text=e.translation) for e in entries)
        rows = _checked(table.place, filled, languages)
    elif term := _column(table.names, _TERM):
        translation = _column(table.names, _TRANSLATION)
        if not (translation or keep) and sum(map(bool, table.names)) > 1:
            raise table.lacks(_TRANSLATION[:1], "Give the column of translations that name.")
        entries = _entries(table, [term, translation, _column(table.names, _LANG), keep])
        rows = _checked(table.place, entries, languages)
        languages = _oriented(rows, languages)
    else:
        advice = f"Name the columns term and translation, or {' and '.join(languages)}."
        raise table.lacks(_TERM[:1], advice)
    return Glossary.of(_terms(table.place, rows, languages))


@lru_cache(maxsize=64)
def _names_of(lang: str) -> list[str]:
    """List a language's tag, its name in English and in itself, and its tag with each region."""
    from babel import Locale, localedata

    code = language_of(lang)
    known = [Locale(each).languages.get(code) for each in ("en", code) if localedata.exists(each)]
    locales = (name.split("_") for name in sorted(localedata.locale_identifiers()))
    regional = [f"{code}-{parts[-1]}" for parts in locales if parts[0] == code and parts[1:]]
    return [lang, code, *filter(None, known), *regional]


def _column(header: Sequence[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if column_key(name) in header), None)


def _entries(table: Header, columns: Sequence[str | None]) -> Iterator[RawRow]:
    """Read the columns that hold an entry's fields, in their order. None is a column of blanks."""
    for line, cells in table.rows(list(filter(None, columns))):
        yield RawRow(line, *(normalise_text(cells[column]) if column else "" for column in columns))


def _checked(
    place: Path | str, entries: Iterable[RawRow], languages: Sequence[str]
) -> list[TermPair]:
    """Make a row of each entry that is not blank, or raise the error of the first malformed one."""
    named = {name.casefold(): each for each in languages for name in _names_of(each)}
    named |= {each.casefold(): each for each in languages}
    rows = []
    for line, text, given, stated, mark in entries:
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
        elif mark.casefold() not in _KEPT | NO:
            problem = f"'keep' must be yes or no, not {mark!r}."
        elif mark.casefold() in _KEPT and not untranslated:
            problem = f"{text!r} has a translation, and is marked to be left alone. Choose one."
        else:
            rows.append(TermPair(line, text, None if untranslated else given, own))
            continue
        raise file_error(place, line, problem)
    if max(Counter(row.lang for row in rows).values(), default=0) > MAX_TERMS:
        raise file_error(place, None, f"it has more than {MAX_TERMS:,} terms. Use fewer.")
    return rows


def _oriented(rows: list[TermPair], languages: Sequence[str]) -> Sequence[str]:
    """Put the terms' language first: the one in whose dictionary more of them are."""
    a, b = map(Language.of, languages)
    lead = sum(
        sign * (a.knows(word) - b.knows(word))
        for row in rows
        if row.translation and not row.lang
        for sign, text in ((1, row.text), (-1, row.translation))
        for word in text.split()
    )
    return languages if lead >= 0 else languages[::-1]


def _terms(
    place: Path | str,
    rows: list[TermPair],
    languages: Sequence[str],
    omissions: Omissions | None = None,
) -> list[Term]:
    """Make each row's terms. The way back is left to MT where several terms share a translation.

    A term with several translations is a slip in a table, but usual in a termbase. There it is
    left to MT, and counted in `omissions`.
    """
    first: dict[tuple[str, str], TermPair] = {}
    ambiguous: set[tuple[str, str]] = set()
    back: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    reverse: dict[tuple[str, str], Term] = {}
    for row in rows:
        source = row.lang or languages[0]
        target = languages[0] if source != languages[0] else languages[1]
        earlier = first.setdefault(key := (source, key_of(row.text)), row)
        if earlier.translation != row.translation and key not in ambiguous:
            if not omissions:
                problem = f"{row.text!r} has another translation in line {earlier.line}. Keep one."
                raise file_error(place, row.line, problem)
            omissions.add("with several translations", earlier.line)
            ambiguous.add(key)
        if row.translation and (slip := contradiction(row.text, row.translation, source, target)):
            problem = f"{row.translation!r} cannot translate {row.text!r}: {slip}. Correct the row."
            raise file_error(place, row.line, problem)
        if not row.lang:
            term = Term(row.translation or row.text, languages[1], row.translation and row.text)
            reverse[key := (term.lang, key_of(term.text))] = term
            back[key].add(term.translation and key_of(term.translation))
    terms = [
        Term(r.text, key[0], r.translation) for key, r in first.items() if key not in ambiguous
    ]
    return terms + [
        term for key, term in reverse.items() if len(back[key]) == 1 and key not in first
    ]
