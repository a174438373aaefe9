"""Dialogs or utterances as JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dragoman.data import Dialog, Utterance
from dragoman.files import JSON_SUFFIXES, read_json
from dragoman.records import dialogs_from_records, utterances_from_records


@dataclass
class JsonLines:
    """JSON with one dialog or utterance a line, or one array of them."""

    suffixes: ClassVar[tuple[str, ...]] = JSON_SUFFIXES

    def dialogs(self, path: Path) -> list[Dialog]:
        return dialogs_from_records(path, read_json(path))

    def utterances(self, path: Path) -> list[Utterance]:
        return utterances_from_records(path, read_json(path))
