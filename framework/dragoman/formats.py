"""Which reader a path needs, and a folder of files as one corpus."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from dragoman.errors import file_error
from dragoman.files import stem_of, suffix_of
from dragoman.records import with_usual_labels, with_usual_speakers
from dragoman.registry import build, registry

Items = Literal["dialogs", "utterances"]

_ABOUT = {"readme", "license", "licence"}  # files that describe a corpus
_HELD_OUT = {"dev", "valid", "validation", "test"}


def read_items(path: Path, items: Items, reader: Any = None) -> list[Any]:
    """Without a `reader`, the path tells which."""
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
    return getattr(reader, items)(path)


def reader_for(path: Path) -> Any:
    """The reader that the path's name or content asks for, if any does."""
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
    """An item's id is its file's name, and then its own id if the file holds several."""
    found = []
    paths = _files(folder, getattr(reader, "suffixes", None))
    names = [path.relative_to(folder).with_name(stem_of(path)).as_posix() for path in paths]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise file_error(folder, None, f"two files are named {twice[0]!r}. Keep one of them.")
    for path, name in zip(paths, names, strict=True):
        inside = read_items(path, items, reader)
        found += [replace(x, id=f"{name}/{x.id}" if len(inside) > 1 else name) for x in inside]
    return with_usual_speakers(found) if items == "dialogs" else with_usual_labels(found)


def _files(folder: Path, suffixes: tuple[str, ...] | None) -> list[Path]:
    """At any depth, those with `suffixes`, or else with those of any one reader."""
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
