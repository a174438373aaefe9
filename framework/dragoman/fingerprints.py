"""Hashes of files, and of a plugin's options with the files that they name."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any
from uuid import uuid4


def fingerprint(path: Path, pattern: str = "*") -> str:
    """A hash of a file's content, or of the names and contents of a folder's visible files.

    Stored models name their arrays by it, so it must not change.
    """
    digest = hashlib.sha256()
    for file in sorted(path.rglob(pattern)) if path.is_dir() else [path]:
        name = file.relative_to(path)
        if file.is_file() and not any(part.startswith(".") for part in name.parts):
            with file.open("rb") as stream:
                digest.update(bytes(name) + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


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
