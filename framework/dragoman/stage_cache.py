"""Lets runs share a stage: whichever needs it first computes it, and the others wait and load."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

from dragoman.content import Opaque, digest
from dragoman.errors import DragomanError, unwritable

P = ParamSpec("P")
T = TypeVar("T")

_folder: ContextVar[Path | None] = ContextVar("stage_cache", default=None)


@contextmanager
def caching_in(folder: Path | None) -> Iterator[None]:
    """Outside this context, or with no folder, stages are simply computed."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def stage(function: Callable[P, T]) -> Callable[P, T]:
    """Marks a costly function whose result depends on its arguments alone.

    The result is kept if a model could store it, and comes back as from a stored model: a copy,
    with lists for tuples.
    """

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        if (folder := _folder.get()) is None:
            return function(*args, **kwargs)
        try:
            key = digest(function, args, kwargs)
        except Opaque:
            return function(*args, **kwargs)
        entry = folder / function.__name__.strip("_") / key[:32]
        return _once(entry, lambda: function(*args, **kwargs))

    return cached


def _once(entry: Path, compute: Callable[[], T]) -> T:
    from filelock import FileLock

    from dragoman import store

    # The system releases this lock when its holder dies, so a killed run blocks nobody.
    lock = FileLock(f"{entry}.lock")
    try:
        lock.acquire()
    except OSError as error:
        raise unwritable(entry.parent, error, "or set cache=false") from error
    try:
        with suppress(DragomanError):  # not there yet, or damaged
            # A copy, since each mapped array holds a file open, and a run loads hundreds.
            return cast(T, deepcopy(store.load(entry)))
        result = compute()
        with suppress(DragomanError, OSError):  # not storable, or no room: the run loses nothing
            store.save(result, {}, entry)
        return result
    finally:
        lock.release()
