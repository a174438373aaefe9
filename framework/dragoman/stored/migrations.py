"""Brings the objects of an earlier format's manifest up to date, before they are built."""

from typing import Any


def migrate(version: int, objects: list[dict[str, Any]]) -> None:
    """Change the objects in place. Each keeps its position, by which others refer to it."""
    if version < 7:
        _drop_names(objects)


def _drop_names(objects: list[dict[str, Any]]) -> None:
    """A memory had a list of the corpus's capitalised words. Its word counts now do that job."""
    for entry in objects:
        if entry["type"] == "translation_memory":
            del entry["fields"]["names"]
        elif entry["type"] == "corpus_names":
            entry.update(type="dropped", fields={})
