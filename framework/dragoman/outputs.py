"""Writes a run's files, each in one step, and never over one that a person has edited."""

import hashlib
import json
import os
from pathlib import Path

from dragoman.progress import tell

LEDGER = ".dragoman.json"  # the hashes of what runs have written here


def write_whole(path: Path, content: bytes) -> None:
    """An interrupted write leaves the earlier file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_edited(path: Path) -> bool:
    """Whether `path` holds something that no run wrote."""
    return path.exists() and _digest(path.read_bytes()) not in _ledger(path).get(path.name, [])


def write_output(path: Path, content: bytes) -> Path:
    """Write to `path` or, if a person has edited that, beside it. Returns where it went."""
    asked = path
    while is_edited(path):
        path = path.with_suffix(f".new{path.suffix}")
    if path != asked:
        tell(f"{asked} has been edited, so it stays as it is. This run's is {path}.")
    # The old hash stays too, so that a run killed between the two writes is not taken for a person.
    versions = [content, path.read_bytes()] if path.exists() else [content]
    ledger = _ledger(path) | {path.name: [_digest(version) for version in versions]}
    write_whole(path.with_name(LEDGER), json.dumps(ledger).encode())
    write_whole(path, content)
    return path


def _ledger(path: Path) -> dict[str, list[str]]:
    ledger = path.with_name(LEDGER)
    return json.loads(ledger.read_bytes()) if ledger.exists() else {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
