"""Dialogs or utterances as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from dragoman.corpus import dialogs_from_records, utterances_from_records
from dragoman.data import Dialog, Utterance
from dragoman.files import read_json, suffix_of
from dragoman_plugins.readers.common.json_files import JSON_SUFFIXES, lower_keys


@dataclass
class JsonLines:
    """JSON with one dialog or utterance a line, or one array of them."""

    suffixes: ClassVar[tuple[str, ...]] = JSON_SUFFIXES

    @staticmethod
    def recognises(path: Path) -> bool:
        """Whether this is a .txt file of dialogs in JSON, as when one was pasted into an editor."""
        return suffix_of(path) == ".txt" and "turns" in lower_keys(next(read_json(path))[1])

    def records(self, path: Path) -> Iterator[tuple[int, Any]]:
        return read_json(path)

    def dialogs(self, path: Path) -> list[Dialog]:
        return dialogs_from_records(path, self.records(path))

    def utterances(self, path: Path) -> list[Utterance]:
        return utterances_from_records(path, self.records(path))
