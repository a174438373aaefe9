"""Reads a language's files: the built-in ones, and those that packages have added."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from dragoman.errors import file_error
from dragoman.languages.tags import UNDETERMINED, language_of
from dragoman.registry import registry

_BUILT_IN = {
    file.parent.name: file.parent
    for file in (Path(__file__).parents[1] / "word_lists").glob("*/*.toml")
}
# These map senses to forms, so that two files' entries can be joined.
SECTIONS = (
    "number",
    "unit",
    "clock",
    "currency",
    "comparison",
    "negation",
    "term",
    "person",
    "name",
    "drug",
)


def added_languages() -> list[str]:
    """List the language codes for which installed packages have added word lists."""
    return sorted(set(map(language_of, registry().languages)))


def is_built_in(code: str) -> bool:
    return code in _BUILT_IN


def languages_with_files() -> list[str]:
    return sorted({*_BUILT_IN, *added_languages()} - {UNDETERMINED})


@cache
def read_file(check: Literal["verification", "meaning"], code: str) -> dict[str, Any]:
    """Parse a language's file for one check. The result is empty if there is none.

    A package's forms are added to the translation check's. All else comes from the first file that
    has it, which is ours, so that a package never takes anything from a built-in language.
    """
    added = (f for tag, fs in registry().languages.items() if language_of(tag) == code for f in fs)
    paths = (folder / f"{check}.toml" for folder in [_BUILT_IN.get(code), *added] if folder)
    first, *others = [_parsed(path) for path in paths if path.is_file()] or [{}]
    for other in others if check == "verification" else ():
        for section in other.keys() & first.keys() & {*SECTIONS, "opposite", "words"}:
            for sense, forms in other[section].items():
                first[section][sense] = _joined(section, first[section].get(sense), forms)
        first = other | first
    return first


def small_talk(lang: str) -> list[str]:
    """List model-written sentences on many topics, if the language has such a file."""
    folder = _BUILT_IN.get(language_of(lang))
    path = folder and folder / "small_talk.toml"
    return _parsed(path)["sentences"].splitlines() if path and path.is_file() else []


def _joined(section: str, ours: Any, theirs: Any) -> Any:
    if not ours:
        return theirs
    if section == "opposite":
        return [f"{a}, {b}" for a, b in zip(ours, theirs, strict=False)]
    return f"{ours} {theirs}" if section == "words" else f"{ours}, {theirs}"


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise file_error(path, None, f"this is not TOML in UTF-8 ({error}).") from error
