"""Results that are costly to make again, kept on disk by what they were made from."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from types import TracebackType
from typing import Any

from dragoman.content import Opaque, digest, identity
from dragoman.errors import file_error
from dragoman.outputs import open_private
from dragoman.user_cache import ShelfName, cache_dir, shelf_files

PATIENCE = 60  # seconds to wait for another run's write


class Shelf:
    """A context manager. Each entry is written whole, at once, so runs may share it or be killed.

    Entries are those of these `plugins` under this `setting`, by their `content.digest`. Where
    there is no digest, nothing is kept after the context. Keys are anything that JSON can hold.

    An option that cannot change the entries says so: `field(metadata={"cached": False})`.
    """

    def __init__(self, name: ShelfName, plugins: Sequence[Any], setting: object) -> None:
        self._path = cache_dir() / f"{name}.sqlite"
        self._setting: str | None
        try:
            self._setting = digest([identity(p, _uncached(p)) for p in plugins], setting)
        except Opaque:
            self._setting = None

    def __enter__(self) -> Shelf:
        try:
            if self._setting and not self._path.exists():
                open_private(self._path, "ab").close()  # SQLite gives its journal the same mode
            self._db = sqlite3.connect(
                self._path if self._setting else ":memory:", timeout=PATIENCE
            )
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


def _uncached(plugin: Any) -> list[str]:
    return [field.name for field in fields(plugin) if not field.metadata.get("cached", True)]


def clear() -> Iterator[Path]:
    """Delete every shelf, and yield each file as it goes."""
    for file in shelf_files(cache_dir()):
        file.resolve().unlink()  # the data itself, if the user has linked it from another disk
        file.unlink(missing_ok=True)
        yield file
