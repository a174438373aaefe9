"""Caches costly stages across runs: the first to need one computes it, and the others wait."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

from dragoman.cache.folder import cache_dir
from dragoman.cache.keys import Unhashable, digest
from dragoman.errors import DragomanError, unwritable
from dragoman.files.outputs import make_private, make_private_folder, open_private

__all__ = ["stage"]

P = ParamSpec("P")
T = TypeVar("T")

_folder: ContextVar[Path | None] = ContextVar("stage_cache", default=None)
# A cache is FOLDER/STAGE/KEY, with each entry's lock and draft beside it. 0.3.0 had KEY.lock too.
_ENTRY = re.compile(r"[0-9a-f]{32}(\.lock)?|\.[0-9a-f]{32}\.(lock|(\d+\.)?draft)")
_FOLDERS = "threads-[0-9]*"  # as runs name them


@contextmanager
def caching_in(folder: Path | None) -> Iterator[None]:
    """Cache stages in `folder`. Outside this context, or with no folder, they are just computed."""
    if folder:
        _prepare(folder)
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def _prepare(folder: Path) -> None:
    """Make the folder private, and record it in the user's cache so that `clear` finds it."""
    try:
        make_private_folder(folder)
        if folder.stat().st_mode & 0o077:
            make_private(folder)
    except OSError as error:
        raise unwritable(folder, error, "or set cache=false") from error
    path = os.fsencode(folder.resolve())
    record = _records() / f"{hashlib.sha256(path).hexdigest()}.path"
    try:
        make_private_folder(record.parent)
        with open_private(record) as file:
            file.write(path)
    except OSError as error:
        raise unwritable(record.parent, error, "or set DRAGOMAN_CACHE") from error


def _records() -> Path:
    return cache_dir() / "stage-caches"


def clear(searched: Iterable[Path] = ()) -> Iterator[Path]:
    """Delete the stage caches that runs have used, and any under `searched`. Yields each folder.

    Only entries are deleted, since `cache` may name a folder that holds other things too.
    """
    recorded = (Path(os.fsdecode(record.read_bytes())) for record in _records().glob("*.path"))
    found = (
        folder
        for root in map(Path.resolve, searched)
        for folder in [root, *root.rglob(_FOLDERS)]
        if folder.match(_FOLDERS)
    )
    for folder in sorted({*filter(Path.is_absolute, recorded), *found}):
        if entries := [path for path in folder.glob("*/*") if _is_entry(path)]:
            for entry in entries:
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
            for emptied in *{entry.parent for entry in entries}, folder:
                with suppress(OSError):  # it holds something else
                    emptied.rmdir()
            yield folder


def _is_entry(path: Path) -> bool:
    """Whether this is a stage's result, draft or lock."""
    if not _ENTRY.fullmatch(path.name) or path.is_symlink() or path.parent.is_symlink():
        return False
    return bool(path.suffix) or any(path.glob("arrays-*"))


def stage(function: Callable[P, T]) -> Callable[P, T]:
    """Cache a costly function across a sweep's jobs. Its result must depend on its arguments alone.

    The result is kept if a model could store it, and comes back as from a stored model: a copy,
    with lists for tuples.
    """

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        if (folder := _folder.get()) is None:
            return function(*args, **kwargs)
        try:
            key = digest(function, args, kwargs)
        except Unhashable:
            return function(*args, **kwargs)
        entry = folder / function.__name__.strip("_") / key[:32]
        return _load_or_compute(entry, lambda: function(*args, **kwargs))

    return cached


def _load_or_compute(entry: Path, compute: Callable[[], T]) -> T:
    from dragoman.stored import store

    with ExitStack() as held:
        try:
            # The system releases this lock when its holder dies, so a killed run blocks nobody.
            held.enter_context(store.locked(entry))
        except OSError as error:
            raise unwritable(entry.parent, error, "or set cache=false") from error
        with suppress(DragomanError):  # not there yet, or damaged
            # A copy, since each mapped array holds a file open, and a run loads hundreds.
            return cast(T, deepcopy(store.load(entry)))
        result = compute()
        with suppress(DragomanError, OSError):  # not storable, or no room: the run loses nothing
            store.save(result, {}, entry)
        return result
