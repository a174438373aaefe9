"""Finds the segments of XLIFF 1.2 and 2, and tells which are finished.

Trados, memoQ and Phrase keep a segment's status in attributes of their own, and not in XLIFF's.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dragoman.errors import file_error
from dragoman.files.markup import XML_LANG

_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_PHRASE_CONFIRMED = "{http://www.memsource.com/mxlf/2.0}confirmed"
FINISHED_IN_TRADOS = "Translated", "ApprovedTranslation", "ApprovedSignOff"
_FINISHED_IN_MEMOQ = "ManuallyConfirmed", "Reviewer1Confirmed", "Proofread"
_REVIEWED = "reviewed", "signed-off", "final"


class Unit(NamedTuple):
    """A segment in some languages, before its text is read."""

    line: int
    sides: dict[str, Any]  # by language tag, the element that has the text; None if there is none
    status: str | None  # the file's word for why it is not finished
    codes: Mapping[str, str]  # as in `text_of`
    parts: tuple["Unit", ...] = ()  # its segments, if it is a paragraph of several


def xliff_units(path: Path, root: Any) -> Iterator[Unit]:
    """Yield each <trans-unit> of XLIFF 1.2, and each <segment> of XLIFF 2."""
    for file in list(root.iter("{*}file")) or [root]:
        stated, codes = {**root.attrib, **file.attrib}, _trados_codes(file)
        for unit in file.iter("{*}trans-unit", "{*}segment"):
            source, target = unit.find("{*}source"), unit.find("{*}target")
            if source is None:
                problem = "a unit has no <source>. Add it, or delete the unit."
                raise file_error(path, unit.sourceline, problem)
            own = None if target is None else target.get(XML_LANG)
            tags = (
                source.get(XML_LANG) or stated.get("source-language") or stated.get("srcLang", ""),
                own or stated.get("target-language") or stated.get("trgLang") or "",
            )
            if not tags[0] or not (tags[1] or target is None):
                problem = (
                    "this unit's languages are not stated. Add source-language and target-language "
                    "to its <file>, or in XLIFF 2 srcLang and trgLang to <xliff>."
                )
                raise file_error(path, unit.sourceline, problem)
            if unit.tag.endswith("segment"):
                data = unit.getparent().iterfind("{*}originalData/{*}data")
                codes = {each.get("id"): each.text or "" for each in data}
            yield _segmented(unit, tags, source, target, codes)


def _segmented(
    unit: Any, tags: tuple[str, str], source: Any, target: Any, codes: Mapping[str, str]
) -> Unit:
    """Pair the segments that <mrk mtype="seg"> marks in a unit's source and its target."""
    source = next(unit.iterchildren("{*}seg-source"), source)
    sources, targets = _segments(source), _segments(target)
    levels = {seg.get("id"): seg.get("conf", "Unspecified") for seg in unit.iter(f"{_TRADOS}seg")}

    def pair(ours: Any, theirs: Any, ids: list[str]) -> Unit:
        # Trados numbers the halves of a split segment "4 a", and escapes the space in `mid`.
        own = [levels.get(id.replace("_x0020_", " "), "Unspecified") for id in ids if levels]
        unfinished = next((level for level in own if level not in FINISHED_IN_TRADOS), None)
        status = unfinished or _status(unit, target, is_confirmed=bool(own))
        return Unit(ours.sourceline, {tags[0]: ours, tags[1]: theirs}, status, codes)

    if not (sources and targets):
        is_partial = not all("".join(each.itertext()).strip() for each in targets.values())
        return pair(source, None if is_partial else target, [*levels])
    parts = tuple(pair(segment, targets.get(id), [id]) for id, segment in sources.items())
    if sources.keys() < targets.keys():  # so the source's are not all of the translation
        return pair(source, target, [*levels])
    return pair(source, target, [*levels])._replace(parts=parts)


def _segments(side: Any) -> dict[str, Any]:
    marks = [] if side is None else side.iterfind(".//{*}mrk[@mtype='seg']")
    return {mark.get("mid", str(n)): mark for n, mark in enumerate(marks)}


def _status(unit: Any, target: Any, is_confirmed: bool) -> str | None:
    """Return the attribute by which a unit is not finished, if it has one."""
    marks = {} if target is None else target.attrib
    if status := unit.get("{MQXliff}status"):
        return None if status in _FINISHED_IN_MEMOQ else status
    if unit.get(_PHRASE_CONFIRMED) == "0":
        return "not confirmed"
    scopes = [unit, *unit.iterancestors()]
    if next(filter(None, (scope.get("translate") for scope in scopes)), "yes") == "no":
        return 'translate="no"'
    if marks.get("equiv-trans") == "no" or any(s.get("merged-trans") == "yes" for s in scopes):
        return "no direct translation"
    if unit.get("approved") == "no":
        return 'approved="no"'
    # A segment of XLIFF 2 is "initial" by default. XLIFF 1.2 has no default state.
    state = unit.get("state", "initial") if unit.tag.endswith("segment") else marks.get("state")
    if state and state not in ("translated", *_REVIEWED):
        return state
    # A qualifier tells where the translation came from, which a person's work makes up for.
    origin = marks.get("state-qualifier", "")
    is_reviewed = is_confirmed or state in _REVIEWED or unit.get("approved") == "yes"
    is_raw = origin.endswith("-suggestion") or (
        not state and origin in ("fuzzy-match", "leveraged-mt")
    )
    return origin if origin.startswith("rejected") or (is_raw and not is_reviewed) else None


def _trados_codes(file: Any) -> dict[str, str]:
    """Read the markup and the format of each inline code from the header, where Trados has them."""
    formats = {
        each.get("id"): [f"{value.get('key')}={value.text}" for value in each]
        for each in file.iter(f"{_TRADOS}fmt-def")
    }
    codes = {}
    for tag in file.iter(f"{_TRADOS}tag"):
        markup = [code.text or "" for code in tag.iterchildren("{*}bpt", "{*}ph", "{*}st")]
        markup += [x for used in tag.iter("{*}fmt") for x in formats.get(used.get("id"), ())]
        codes[tag.get("id")] = "\n".join(markup)
    return codes
