"""Reads the finished segments of a TMX or XLIFF file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from dragoman.data import Turn
from dragoman.errors import file_error
from dragoman.files.markup import XML_LANG, name_of, parse_xml
from dragoman.files.omissions import Omissions
from dragoman.files.text import read_bytes
from dragoman.languages import closest
from dragoman.memory.inline import Unusable, text_of
from dragoman.memory.xliff import FINISHED_IN_TRADOS, Unit, xliff_units
from dragoman.progress import tell

_CONFIRM = "Confirm its translations in your translation tool, and export it again."


def read_memory(path: Path, languages: Sequence[str]) -> list[Turn]:
    """Read the finished segments that have both languages, each as a turn in the first.

    A paragraph is a turn too if all its segments are. The user is told what was left out.
    """
    readers = {"tmx": _tmx_units, "xliff": xliff_units}
    root = parse_xml(path, read_bytes(path), readers, "export the memory as TMX or XLIFF")
    turns: list[Turn] = []
    stated: set[str] = set()
    omissions = Omissions(path, "segments")
    for unit in readers[name_of(root).lower()](path, root):
        stated.update(filter(None, unit.sides))
        before = len(turns)
        for segment in filter(_has_text, unit.parts or [unit]):
            try:
                turns.append(_turn(segment, languages))
            except Unusable as reason:
                omissions.add(str(reason), segment.line)
        if len(turns) - before == len(unit.parts) > 1:
            with suppress(Unusable):
                turns.append(_turn(unit, languages))
    omissions.tell()
    if not turns:
        has_both = all(closest(lang, stated) for lang in languages)
        raise file_error(
            path,
            None,
            f"no finished unit is in both {' and '.join(languages)}; its text is in "
            f"{', '.join(sorted(stated)) or 'no language'}. "
            + (_CONFIRM if has_both else "Give a memory for these languages."),
        )
    return turns


def tell_unused(units: Sequence[Turn], translations: Mapping[str, str | None]) -> None:
    """Tell the user how many of the files' segments are not among a memory's `translations`."""
    if unused := [unit.text for unit in units if not translations.get(unit.text)]:
        tell(
            f"The memory leaves out {len(unused):,} of the {len(units):,} segments that were read, "
            f"which fail the translation check or conflict with others. The first is {unused[0]!r}."
        )


def _has_text(unit: Unit) -> bool:
    """Tell a segment from a unit that holds only the document's structure."""
    return any(
        side is not None and "".join(side.itertext()).strip() for side in unit.sides.values()
    )


def _turn(unit: Unit, languages: Sequence[str]) -> Turn:
    """Read a unit's text in both languages, or raise `Unusable`."""
    filled = [tag for tag, x in unit.sides.items() if x is not None and (len(x) or x.text)]
    source, target = (closest(lang, filled) for lang in languages)
    if source and target and source != target:
        if unit.status:
            raise Unusable(f"unfinished, as {unit.status}")
        text, translation = (text_of(unit.sides[tag], unit.codes) for tag in (source, target))
        if text and translation:
            return Turn(text, None, languages[0], translation)
    raise Unusable(f"not in both {' and '.join(languages)}")


def _tmx_units(path: Path, root: Any) -> Iterator[Unit]:
    for unit in root.iter("{*}tu"):
        sides: dict[str, Any] = {}
        for variant in unit.iterchildren("{*}tuv"):
            lang, segment = variant.get(XML_LANG) or variant.get("lang"), variant.find("{*}seg")
            if not lang or segment is None:
                problem = "a <tuv> needs an xml:lang and a <seg>. Add them, or delete the unit."
                raise file_error(path, variant.sourceline, problem)
            sides.setdefault(lang, segment)
        # TMX has no states, but Trados exports its own.
        level = unit.findtext(".//{*}prop[@type='x-ConfirmationLevel']", "").strip()
        is_finished = level in ("", "Unspecified", *FINISHED_IN_TRADOS)
        yield Unit(unit.sourceline, sides, None if is_finished else level, {})
