"""What the readers of JSON formats share."""

from pathlib import Path
from typing import Any

from dragoman.files import read_json, suffix_of

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def first_keys(path: Path) -> set[str]:
    """Return the keys, in lower case, of a JSON file's first record. Other files have none."""
    if suffix_of(path) not in JSON_SUFFIXES or not path.is_file():
        return set()
    _, record = next(read_json(path, "replace"), (0, None))
    return set(lower_keys(record))


def lower_keys(value: Any) -> dict[str, Any]:
    """Return a JSON object with its keys trimmed and in lower case, and {} for any other value."""
    return {k.strip().lower(): v for k, v in value.items()} if isinstance(value, dict) else {}
