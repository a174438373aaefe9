"""Reads the segment pairs of TMX 1.4, XLIFF 1.2 and XLIFF 2 files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dragoman.corpus.validation import normalise_text
from dragoman.data import Turn
from dragoman.errors import file_error
from dragoman.files.text import read_bytes
from dragoman.languages import closest

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# Inline elements that hold the original document's markup, or stand for it, and are no text.
_PAIRED_CODES = {"bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec"}
_LONE_CODES = {"ph", "x"}
_UNFINISHED = "new", "initial", "needs-", "mt-suggestion", "fuzzy-match", "leveraged-mt", "rejected"

Unit = list[tuple[str, str]]  # a text in each of some languages


def read_memory(path: Path, languages: Sequence[str]) -> list[Turn]:
    """Read the units that have both languages, each as a turn in the first."""
    root = _parse(path)
    readers = {"tmx": _tmx_units, "xliff": _xliff_units}
    if _name(root) not in readers:
        problem = f"its root is <{_name(root)}>. A translation memory is a TMX or an XLIFF file."
        raise file_error(path, root.sourceline, problem)
    turns: list[Turn] = []
    stated: set[str] = set()
    for unit in readers[_name(root)](path, root):
        texts = {tag: text for tag, text in reversed(unit) if text}
        stated.update(texts)
        source, target = (closest(lang, texts) for lang in languages)
        if source and target and source != target:
            turns.append(Turn(texts[source], None, languages[0], texts[target]))
    if not turns:
        raise file_error(
            path,
            None,
            f"no finished unit is in both {' and '.join(languages)}; its text is in "
            f"{', '.join(sorted(stated)) or 'no language'}. Give a memory for these languages.",
        )
    return turns


def _parse(path: Path) -> Any:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(read_bytes(path), parser)
    except etree.XMLSyntaxError as error:
        problem = f"this is not well-formed XML ({error.msg.partition(', line')[0]})."
        advice = "Correct it, or export the memory again as TMX or XLIFF."
        raise file_error(path, error.lineno, f"{problem} {advice}") from None


def _tmx_units(path: Path, root: Any) -> Iterator[Unit]:
    for unit in root.iter("{*}tu"):
        texts = []
        for variant in unit.iterchildren("{*}tuv"):
            lang, segment = variant.get(_XML_LANG) or variant.get("lang"), variant.find("{*}seg")
            if not lang or segment is None:
                problem = "a <tuv> needs an xml:lang and a <seg>. Add them, or delete the unit."
                raise file_error(path, variant.sourceline, problem)
            texts.append((lang, _text(segment)))
        yield texts


def _xliff_units(path: Path, root: Any) -> Iterator[Unit]:
    for unit in root.iter("{*}trans-unit", "{*}segment"):
        source, target = unit.find("{*}source"), unit.find("{*}target")
        if source is None:
            raise file_error(path, unit.sourceline, "a unit has no <source>. Add it, or delete it.")
        if target is None:
            continue
        states = unit.get("state"), target.get("state"), target.get("state-qualifier")
        if any(state.startswith(_UNFINISHED) for state in states if state):
            continue
        stated = {**root.attrib, **next(unit.iterancestors("{*}file"), root).attrib}
        tags = (
            source.get(_XML_LANG) or stated.get("source-language") or stated.get("srcLang"),
            target.get(_XML_LANG) or stated.get("target-language") or stated.get("trgLang"),
        )
        if not (tags[0] and tags[1]):
            problem = "this unit's languages are not stated. Add source-language and "
            problem += (
                "target-language to its <file>, or in XLIFF 2 srcLang and trgLang to <xliff>."
            )
            raise file_error(path, unit.sourceline, problem)
        yield [(tags[0], _text(source)), (tags[1], _text(target))]


def _text(segment: Any) -> str:
    def parts(element: Any) -> Iterator[str]:
        yield element.text or ""
        for child in element:
            if _name(child) in _LONE_CODES:
                yield " "  # it may be a line break
            elif _name(child) not in _PAIRED_CODES:
                yield from parts(child)
            yield child.tail or ""

    return normalise_text("".join(parts(segment)))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
