"""Dialogs or utterances as JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dragoman.corpus import dialogs_from_records, utterances_from_records
from dragoman.data import Dialog, Utterance
from dragoman.files import read_json
from dragoman_plugins.readers.common.json_files import JSON_SUFFIXES


@dataclass
class JsonLines:
    """JSON with one dialog or utterance a line, or one array of them."""

    suffixes: ClassVar[tuple[str, ...]] = JSON_SUFFIXES

    def dialogs(self, path: Path) -> list[Dialog]:
        return dialogs_from_records(path, read_json(path))

    def utterances(self, path: Path) -> list[Utterance]:
        return utterances_from_records(path, read_json(path))
