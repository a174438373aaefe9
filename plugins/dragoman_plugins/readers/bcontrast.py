"""BConTrasT (Farajian et al., 2020), under CC BY-SA 4.0."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from dragoman.corpus import dialogs_from_records
from dragoman.data import Dialog
from dragoman.errors import file_error
from dragoman.files import read_json
from dragoman_plugins.readers.common.public import GitHubCorpus

SOURCE = GitHubCorpus("bcontrast", "Unbabel/BConTrasT", "96f33050c704eea1c10da6e8effcfb5495539e74")
FILES = {"train": "train.json", "dev": "dev.json", "test": "test1_corpus-with_gold_references.json"}
SHA256 = {
    "train": "9bfef7e7f7cf4f80dd766ed1396e80e5b3535b71bc8052e0b9adcbf753f40a4d",
    "dev": "b4b001dd093b5b1719d83bd2b6ad367bb7ed2c2793feb4ce751c3d1ff4485f72",
    "test": "fc07d22a8fee7172539e8cb3f83bee7eb0ebc949d0d4abae11e0791ff0c2f2a8",
}
_LANGS = {"agent": "en", "customer": "de"}
_FORMAT = (
    "In BConTrasT's format, each id maps to a list of turns, "
    'each with a "source" and with "agent" or "customer" as its "speaker".'
)


@dataclass
class BConTrasT:
    """BConTrasT: chats between an English agent and a German customer, translated both ways."""

    suffixes: ClassVar[tuple[str, ...]] = ()

    def dialogs(self, path: Path) -> list[Dialog]:
        return dialogs_from_records(path, _records(path))

    def parts(self, root: Path | None) -> dict[str, list[Dialog]]:
        paths = {part: SOURCE.file(root, file, SHA256[part]) for part, file in FILES.items()}
        return {part: self.dialogs(path) for part, path in paths.items()}


def _records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, dialogs in read_json(path):
        if not isinstance(dialogs, dict):
            raise file_error(path, line, f"this is not a JSON object. {_FORMAT}")
        for name, turns in dialogs.items():
            try:
                yield line, {"id": name, "turns": [_turn(turn) for turn in turns]}
            except (KeyError, TypeError):
                raise file_error(path, line, f"{name!r} is not a dialog. {_FORMAT}") from None


def _turn(turn: dict[str, Any]) -> dict[str, Any]:
    return {
        "speaker": turn["speaker"],
        "lang": _LANGS[turn["speaker"]],
        "text": turn["source"],
        "translation": turn.get("target"),
    }
