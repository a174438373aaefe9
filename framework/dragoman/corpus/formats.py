"""Chooses a reader for a file or folder, runs it, and validates what it gives."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dragoman.corpus.validation import Items, validated, with_usual_spellings
from dragoman.errors import file_error
from dragoman.files.text import stem_of, suffix_of
from dragoman.registry import build, registry

_ABOUT = {"readme", "license", "licence"}  # files that describe a corpus
_HELD_OUT = {"dev", "valid", "validation", "test"}


def read_items(path: Path, items: Items, reader: Any = None) -> list[Any]:
    """Read and validate a file or folder. By default its name or content chooses the reader."""
    reader = reader or reader_for(path)
    if os.path.isdir(path) and not _recognises(type(reader), path):
        return _from_folder(path, items, reader)
    if reader is None:
        if not os.path.isfile(path):
            raise file_error(path, None, "there is no such file. Check the path.")
        choices = ", ".join(f"reader={name}" for name in registry().plugins["reader"])
        raise file_error(path, None, f"its name does not tell its format. Add one of: {choices}.")
    if not hasattr(reader, items):
        raise file_error(path, None, f"its reader gives no {items}. Choose another reader.")
    return validated(getattr(reader, items)(path), items, f"{path} (reader={_name_of(reader)})")


def read_named(reader: Any, root: Path | None, items: Items) -> dict[str, list[Any]]:
    """Read and validate the parts of a `NamedCorpus`. Only "train" must have items."""
    source = f"{root or 'the download'} (corpus={_name_of(reader)})"
    if not isinstance(parts := reader.parts(root), Mapping) or "train" not in parts:
        raise file_error(source, None, 'its reader must give a dict of parts, with a "train".')
    return {
        part: validated(found, items, f"{source}, {part}") if found or part == "train" else []
        for part, found in parts.items()
    }


def _name_of(reader: Any) -> str:
    plugins = registry().plugins["reader"].values()
    return next((p.name for p in plugins if p.cls is type(reader)), type(reader).__name__)


def reader_for(path: Path) -> Any:
    """Build the reader that recognises the path, or else has its suffix; None if there is none."""
    plugins = registry().plugins["reader"].values()
    recognised = (plugin.name for plugin in plugins if _recognises(plugin.cls, path))
    name = next(recognised, None) or (None if os.path.isdir(path) else _by_suffix(path))
    return build("reader", {"name": name}) if name else None


def _by_suffix(path: Path) -> str | None:
    plugins = registry().plugins["reader"].values()
    return next(
        (p.name for p in plugins if suffix_of(path) in getattr(p.cls, "suffixes", ())), None
    )


def _recognises(reader: Any, path: Path) -> bool:
    # Every reader is asked, and a broken one must fail only the runs that use it.
    with suppress(Exception):
        return hasattr(reader, "recognises") and bool(reader.recognises(path))
    return False


def _from_folder(folder: Path, items: Items, reader: Any) -> list[Any]:
    """Read each file. An item's id is its file's name, and its own too if the file has several."""
    found = []
    paths = _files(folder, getattr(reader, "suffixes", None))
    names = [path.relative_to(folder).with_name(stem_of(path)).as_posix() for path in paths]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise file_error(folder, None, f"two files are named {twice[0]!r}. Keep one of them.")
    for path, name in zip(paths, names, strict=True):
        inside = read_items(path, items, reader)
        found += [replace(x, id=f"{name}/{x.id}" if len(inside) > 1 else name) for x in inside]
    return with_usual_spellings(found, items)


def _files(folder: Path, suffixes: tuple[str, ...] | None) -> list[Path]:
    """List the files, at any depth, that have `suffixes`, or else those of any one reader."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if (_by_suffix(path) if suffixes is None else suffix_of(path) in suffixes)
        # A spreadsheet keeps a lock file, ~$NAME, beside an open workbook.
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and stem_of(path).lower() not in _ABOUT
        and not os.path.isdir(path)
    ]
    if not paths:
        problem = "this folder has no file with a suffix that the reader knows. Name a file in it."
        raise file_error(folder, None, problem)
    if suffixes is None and len(formats := {_by_suffix(path) for path in paths}) > 1:
        choices = " or ".join(sorted(f"reader={name}" for name in formats))
        problem = f"this folder holds files of several formats. Choose one, with {choices}."
        raise file_error(folder, None, problem)
    tops = {path.relative_to(folder).parts[0].lower().partition(".")[0] for path in paths}
    if "train" in tops and tops & _HELD_OUT:
        problem = "this folder holds both training and held-out data."
        raise file_error(folder, None, f"{problem} Give each as corpus.train, .dev or .test.")
    return paths
