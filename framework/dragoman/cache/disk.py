"""A disk cache of engines' outputs, keyed by the engines and their inputs."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from types import TracebackType
from typing import Any

from dragoman.cache.folder import CacheName, cache_dir, cache_files
from dragoman.cache.keys import Unhashable, digest, identity
from dragoman.errors import file_error
from dragoman.files.outputs import open_private
from dragoman.stored import Stored

TIMEOUT = 60  # seconds to wait for another run's write


class DiskCache:
    """A key-value store in SQLite, used as a context manager. Runs may share it, or be killed.

    Entries are those of these `plugins` under this `setting`, by their `keys.digest`. Where
    there is no digest, nothing is kept after the context. Keys are anything that JSON can hold.

    An option that cannot change the entries says so: `field(metadata={"cached": False})`.
    """

    def __init__(self, name: CacheName, plugins: Sequence[Any], setting: object) -> None:
        self._path = cache_dir() / f"{name}.sqlite"
        self._setting: str | None
        try:
            self._setting = digest([_identity(plugin) for plugin in plugins], setting)
        except Unhashable:
            self._setting = None

    def __enter__(self) -> DiskCache:
        try:
            if self._setting and not self._path.exists():
                open_private(self._path, "ab").close()  # SQLite gives its journal the same mode
            self._db = sqlite3.connect(self._path if self._setting else ":memory:", timeout=TIMEOUT)
            self._db.execute("CREATE TABLE IF NOT EXISTS shelf (key BLOB PRIMARY KEY, value BLOB)")
        except sqlite3.Error as error:
            raise self._unusable(error) from error
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        self._db.close()
        if isinstance(error, sqlite3.Error):
            raise self._unusable(error) from error

    def get(self, key: object) -> bytes | None:
        rows = self._db.execute("SELECT value FROM shelf WHERE key = ?", [self._hash(key)])
        return next((value for (value,) in rows.fetchall()), None)

    def put(self, key: object, value: bytes) -> None:
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO shelf VALUES (?, ?)", [self._hash(key), value])

    def _hash(self, key: object) -> bytes:
        return hashlib.sha256(json.dumps([self._setting, key]).encode()).digest()

    def _unusable(self, error: sqlite3.Error) -> Exception:
        problem = f"this cache cannot be used ({error}). Delete it, and run again."
        return file_error(self._path, None, problem)


def _identity(engine: Any) -> Any:
    if isinstance(engine, Stored):  # it was fitted, so its fields are not options
        return engine
    return identity(engine, [f.name for f in fields(engine) if not f.metadata.get("cached", True)])


def clear() -> Iterator[Path]:
    """Delete every cache of users' text or speech, and yield each file as it goes."""
    for file in cache_files(cache_dir()):
        file.resolve().unlink()  # the data itself, if the user has linked it from another disk
        file.unlink(missing_ok=True)
        yield file
