"""Finds a language's word lists: in a folder here, or in one that a package has added."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from dragoman.errors import file_error
from dragoman.registry import registry

__all__ = ["added_languages"]

_BUILT_IN = {folder.name: [folder] for folder in Path(__file__).parent.glob("*/")}


def added_languages() -> list[str]:
    """List the language codes for which installed packages have added word lists."""
    return sorted(registry().languages)


@cache
def read_word_lists(check: Literal["verification", "meaning"], lang: str) -> dict[str, Any]:
    """Parse a language's file for one check. The result is empty if there is none.

    Ours comes first, so that installing a package never changes a built-in language.
    """
    for folder in _BUILT_IN.get(lang, []) + registry().languages.get(lang, []):
        if (path := folder / f"{check}.toml").is_file():
            try:
                return tomllib.loads(path.read_text(encoding="utf-8-sig"))
            except ValueError as error:
                raise file_error(path, None, f"this is not TOML in UTF-8 ({error}).") from error
    return {}
