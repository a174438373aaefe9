"""Caches costly stages across runs: the first to need one computes it, and the others wait."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from dragoman.cache.entries import ResultCache
from dragoman.cache.folder import prepare_stage_cache
from dragoman.cache.keys import Unhashable, digest
from dragoman.errors import unwritable
from dragoman.files.outputs import PRIVATE_FILE, make_private_folder

__all__ = ["stage"]

P = ParamSpec("P")
T = TypeVar("T")

_folder: ContextVar[Path | None] = ContextVar("stage_cache", default=None)


@contextmanager
def caching_in(folder: Path | None) -> Iterator[None]:
    """Cache stages in `folder`. Outside this context, or with no folder, they are just computed."""
    if folder:
        prepare_stage_cache(folder)
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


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
        results = folder / function.__name__.strip("_")
        with _locked(results / f"{key[:32]}.lock"):
            return ResultCache(results).memoised(key, lambda: function(*args, **kwargs))

    return cached


def _locked(path: Path) -> AbstractContextManager[object]:
    """Take a lock. The system releases it when its holder dies, so a killed run blocks nobody."""
    from filelock import FileLock

    try:
        make_private_folder(path.parent)
        return FileLock(path, mode=PRIVATE_FILE).acquire()
    except OSError as error:
        raise unwritable(path.parent, error, "or set cache=false") from error
