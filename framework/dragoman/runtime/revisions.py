"""Pins a model's engines to the revisions that they were first loaded at."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from dragoman.errors import file_error
from dragoman.files.outputs import write_whole
from dragoman.interfaces import Pinnable
from dragoman.registry import build, has_method, registry

FILE = "revisions.json"


class Revisions:
    """The options that pin each engine, by a hash of its config.

    Saving a model pins the engines that have been downloaded by then. Training must not need a
    network for the others, so each is pinned after its first use, in a file beside the manifest.
    """

    def __init__(self, languages: Sequence[str] = (), folder: Path | None = None) -> None:
        self._languages, self._path = languages, folder and folder / FILE
        self._built: list[tuple[str, Pinnable]] = []
        self._lock = Lock()

    def build(self, kind: str, config: Mapping[str, Any]) -> Any:
        """Build a plugin, at the revision that was recorded for it, if any."""
        engine = build(kind, {**config, **self._read().get(key := _key(kind, config), {})})
        if has_method(engine, "pin"):
            self._built.append((key, engine))
        return engine

    def pinned(self, kind: str, config: Mapping[str, Any]) -> dict[str, Any]:
        """Give a plugin's config, with as much pinned as can be by now."""
        config = {**config, **self._read().get(_key(kind, config), {})}
        pins = has_method(registry().get(kind, config["name"]).cls, "pin")
        return config | (build(kind, config).pin(self._languages) if pins else {})

    def record(self, engine: object) -> None:
        """Write down what an engine has loaded, unless the folder is read-only or gone."""
        for key, built in self._built:
            # An equal one, since a reloaded model takes over the engines that are loaded already.
            if self._path and built == engine and (pins := built.pin(self._languages)):
                with self._lock, suppress(OSError):
                    recorded = self._read()
                    if (both := recorded.get(key, {}) | pins) != recorded.get(key):
                        write_whole(self._path, json.dumps(recorded | {key: both}).encode())

    def _read(self) -> dict[str, dict[str, Any]]:
        if not (self._path and self._path.is_file()):
            return {}
        try:
            return {key: dict(pins) for key, pins in json.loads(self._path.read_bytes()).items()}
        except (ValueError, TypeError, AttributeError) as error:
            problem = "it is damaged. Copy it again, or delete it to take the latest revisions."
            raise file_error(self._path, None, problem) from error


def _key(kind: str, config: Mapping[str, Any]) -> str:
    return f"{kind}-{hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:12]}"
