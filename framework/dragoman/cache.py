"""Results that are costly to make again, kept on disk by what they were made from."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from types import TracebackType
from typing import Any
from uuid import uuid4

from dragoman.errors import file_error
from dragoman.hub import cache_dir, fingerprint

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


def identity(plugin: Any) -> list[str]:
    """Its class and its options, with the content of any file or folder that an option names.

    An option that cannot change what is cached says so: `field(metadata={"cached": False})`.
    """
    kept = [field.name for field in fields(plugin) if field.metadata.get("cached", True)]
    options = {name: getattr(plugin, name) for name in kept}
    kind = type(plugin)
    return [kind.__module__, kind.__name__, repr(options), *named_files(options.values())]


def named_files(values: Iterable[object]) -> list[str]:
    """A hash of each file or folder that one of the values names, at any depth."""
    found = []
    for value in values:
        if isinstance(value, Mapping | list):
            found += named_files(value.values() if isinstance(value, Mapping) else value)
        elif isinstance(value, str | Path) and os.path.exists(path := os.path.expanduser(value)):
            # "/" or "." may be a mere separator, and far too much to read. It then matches nothing.
            above = Path.cwd().is_relative_to(Path(path).resolve())
            found.append(uuid4().hex if above else fingerprint(Path(path)))
    return found
