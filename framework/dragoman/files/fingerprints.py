"""Hashes of files and folders."""

import glob
import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from uuid import uuid4


def fingerprint(path: Path, pattern: str = "*") -> str:
    """Hash a file's content, or the names and contents of a folder's visible files.

    Stored models name their arrays by it, so it must not change.
    """
    digest = hashlib.sha256()
    for file in sorted(path.rglob(pattern)) if path.is_dir() else [path]:
        name = file.relative_to(path)
        if file.is_file() and not any(part.startswith(".") for part in name.parts):
            with file.open("rb") as stream:
                digest.update(bytes(name) + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def named_files(values: Iterable[object]) -> list[str]:
    """Hash each file or folder that one of the values names, at any depth.

    A file includes those beside it that extend its name, such as `voice.onnx.json`.
    """
    found = []
    for value in values:
        if isinstance(value, Mapping | list | tuple):
            found += named_files(value.values() if isinstance(value, Mapping) else value)
        elif isinstance(value, str | Path) and os.path.exists(path := os.path.expanduser(value)):
            # "/" or "." may be a mere separator, and far too much to read. It then matches nothing.
            above = Path.cwd().is_relative_to(Path(path).resolve())
            found.append(uuid4().hex if above else fingerprint(Path(path)))
            if os.path.isfile(path):
                beside = filter(os.path.isfile, sorted(glob.glob(f"{glob.escape(path)}.*")))
                found += [fingerprint(Path(file)) for file in beside]
    return found
