"""Schema-Guided Dialogue (Rastogi et al., 2020), under CC BY-SA 4.0.

All three parts come from upstream's training files, so that they share their services.
"""

import hashlib
import json
import random
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from dragoman.corpus import dialogs_from_records
from dragoman.data import Dialog
from dragoman.errors import DragomanError, file_error
from dragoman.files import read_json
from dragoman.progress import track
from dragoman_plugins.readers.common.public import GitHubCorpus

SOURCE = GitHubCorpus(
    "sgd",
    "google-research-datasets/dstc8-schema-guided-dialogue",
    "e852981ae34990f4358979625854259302feaa78",
)
_LEFT_OUT = {37, 52, 53, 54, 55, 56, 58, 60, 66, 68, *range(70, 86), 93, 94, 104, 117, 118}
FILES = [f"train/dialogues_{n:03}.json" for n in range(1, 128) if n not in _LEFT_OUT]
HELD_OUT = 500  # dialogs in test, and again in dev
SHA256 = "c7d63002eed994d4ea7da545ac6441080c33339a36b88ce6e5705ae1fe24f0ef"  # see `digest`


@dataclass
class SGD:
    """Schema-Guided Dialogue: English task dialogs, labelled with their services."""

    suffixes: ClassVar[tuple[str, ...]] = ()

    def dialogs(self, path: Path) -> list[Dialog]:
        return dialogs_from_records(path, _records(path))

    def parts(self, root: Path | None) -> dict[str, list[Dialog]]:
        if root is None:
            return self._download()
        folder = SOURCE.folder(root, "train.jsonl.gz", FILES[0])
        if (folder / "train.jsonl.gz").is_file():
            return {p: self.dialogs(folder / f"{p}.jsonl.gz") for p in ("train", "dev", "test")}
        return self._split(folder / file for file in FILES)

    def _split(self, paths: Iterable[Path]) -> dict[str, list[Dialog]]:
        dialogs = [dialog for path in paths for dialog in self.dialogs(path)]
        random.Random(0).shuffle(dialogs)
        return {
            "train": dialogs[2 * HELD_OUT :],
            "dev": dialogs[HELD_OUT : 2 * HELD_OUT],
            "test": dialogs[:HELD_OUT],
        }

    def _download(self) -> dict[str, list[Dialog]]:
        paths = [SOURCE.download(file, None) for file in track(FILES, "Fetching sgd")]
        with suppress(DragomanError):
            if digest(parts := self._split(paths)) == SHA256:
                return parts
        # The checksum cannot say which file is bad, and a kept one would fail every later try.
        for path in paths:
            path.unlink(missing_ok=True)
        raise SOURCE.failure("its dialogs do not match their checksum")


def digest(parts: dict[str, list[Dialog]]) -> str:
    """Hash the converted corpus, which vouches for the conversion and the split too."""
    content = {
        part: [[d.id, d.label, [[t.speaker, t.text] for t in d.turns]] for d in dialogs]
        for part, dialogs in parts.items()
    }
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    for line, record in read_json(path):
        try:
            yield line, _convert(record) if "dialogue_id" in record else record
        except (AttributeError, KeyError, TypeError):
            raise file_error(
                path,
                line,
                'this is not SGD\'s format. A dialog needs "dialogue_id", "services", and "turns" '
                'that each have a "speaker" and an "utterance".',
            ) from None


def _convert(dialog: dict[str, Any]) -> dict[str, Any]:
    services = {re.sub(r"_\d+$", "", service) for service in dialog["services"]}
    return {
        "id": dialog["dialogue_id"],
        "label": "+".join(sorted(services)),
        "turns": [
            {"speaker": t["speaker"].lower(), "text": t["utterance"]} for t in dialog["turns"]
        ],
    }
