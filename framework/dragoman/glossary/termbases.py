"""Reads the glossaries of translators' tools: TBX (ISO 30042, of 2008 and 2019) and OmegaT's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dragoman.corpus.validation import normalise_text
from dragoman.errors import file_error
from dragoman.files.markup import XML_LANG, name_of, parse_xml
from dragoman.files.omissions import Omissions
from dragoman.languages import closest

_STATUS = re.compile(r"status|normativeAuthorization", re.IGNORECASE)
_BARRED = re.compile(r"deprecated|superseded|obsolete|not ?recommended|forbidden|rejected")
_TERM_GROUPS = "{*}tig", "{*}ntig", "{*}termSec"


class RawRow(NamedTuple):
    """A glossary's row as it is written, before any check."""

    line: int
    text: str
    translation: str
    lang: str = ""  # of `text`, if the row holds only from that language
    keep: str = ""


def omegat_entries(lines: Sequence[str], omissions: Omissions) -> Iterator[RawRow]:
    """Yield the rows of a term, its translation and perhaps a comment, with tabs between them."""
    for number, line in enumerate(lines, 1):
        text, translation, *_ = [*map(normalise_text, line.split("\t")), ""]
        if line.startswith("#") or not (text or translation):
            continue
        if translation:
            yield RawRow(number, text, translation)
        else:  # which in OmegaT does not mean that the term is left alone
            omissions.add("with no translation", number)


def tbx_entries(
    path: Path, data: bytes, languages: Sequence[str], omissions: Omissions
) -> Iterator[RawRow]:
    """Yield a row from each term of a concept to the other language's preferred term."""
    root = parse_xml(path, data, ("martif", "tbx"), "export the glossary as TBX, or as a table")
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        terms = _usable_terms(path, concept, languages, omissions)
        for lang, ours, theirs in zip(languages, terms, reversed(terms), strict=True):
            for line, text in ours:
                if theirs:
                    yield RawRow(line, text, theirs[0][1], lang)
                else:
                    omissions.add("with no translation", line)


def _usable_terms(
    path: Path, concept: Any, languages: Sequence[str], omissions: Omissions
) -> list[list[tuple[int, str]]]:
    """List a concept's terms in each language as (line, text), the preferred ones first."""
    by_tag: dict[str, list[Any]] = defaultdict(list)
    for section in concept.iterchildren("{*}langSet", "{*}langSec"):
        if not (tag := section.get(XML_LANG) or section.get("lang")):
            problem = f"a <{name_of(section)}> needs an xml:lang. Add it, or delete the entry."
            raise file_error(path, section.sourceline, problem)
        by_tag[tag] += section.iter("{*}term")
    of_concept = [*concept, *concept.iterfind("{*}descripGrp/*")]
    usable = []
    for lang in languages:
        ranked: list[tuple[tuple[bool, bool, int], tuple[int, str]]] = []
        for term in by_tag.get(closest(lang, by_tag) or "", ()):
            group = next(term.iterancestors(*_TERM_GROUPS), term)
            status = _status([*group.iter(), *of_concept])
            if _BARRED.search(status):
                omissions.add("deprecated", term.sourceline)
            elif text := normalise_text("".join(term.itertext())):
                rank = "preferred" not in status, "admitted" in status, len(ranked)
                ranked.append((rank, (term.sourceline, text)))
        usable.append([term for _, term in sorted(ranked)])
    return usable


def _status(notes: Sequence[Any]) -> str:
    """Join the notes that give a status, whether their `type` says so (DCA) or their name (DCT)."""
    values = []
    for note in notes:
        kind, value = note.get("type") or name_of(note), (note.text or "").strip().lower()
        if _STATUS.search(kind):
            values.append(value)
        elif value == "true":  # as in <termNote type="forbidden">
            values.append(kind.lower())
    return " ".join(values)
