"""Results that are costly to make again, kept on disk by what they were made from."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from types import TracebackType

from dragoman.errors import file_error
from dragoman.user_cache import cache_dir

PATIENCE = 60  # seconds to wait for another run's write


class Shelf:
    """A context manager. Each entry is written whole, at once, so runs may share it or be killed.

    Keys, and the `setting` that they all share, are anything that JSON can hold.
    """

    def __init__(self, name: str, setting: object) -> None:
        self._path, self._setting = cache_dir() / f"{name}.sqlite", setting

    def __enter__(self) -> Shelf:
        try:
            self._db = sqlite3.connect(self._path, timeout=PATIENCE)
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
