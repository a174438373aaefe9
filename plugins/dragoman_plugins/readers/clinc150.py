"""CLINC150 (Larson et al., 2019), under CC BY 3.0."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from dragoman.corpus import utterances_from_records
from dragoman.data import Utterance
from dragoman.errors import file_error
from dragoman.files import read_json
from dragoman_plugins.readers.common.public import GitHubCorpus

SOURCE = GitHubCorpus("clinc150", "clinc/oos-eval", "828f8093932c8fe6ca7936c3d2e52903b1c523de")
FILE = "data/data_full.json"
SHA256 = "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0"
_KEYS = {"train": "train", "dev": "val", "test": "test", "out_of_scope": "oos_test"}
_FORMAT = "In CLINC150's format, one object maps each part's name to a list of [text, intent]."


@dataclass
class Clinc150:
    """CLINC150: English queries to an assistant, with 150 intents, and queries out of scope."""

    suffixes: ClassVar[tuple[str, ...]] = ()

    def utterances(self, path: Path) -> list[Utterance]:
        """Read every list in the file, in order."""
        lists = _lists(path)
        return _utterances(path, lists, lists)

    def parts(self, root: Path | None) -> dict[str, list[Utterance]]:
        path = SOURCE.file(root, FILE, SHA256)
        lists = _lists(path)
        return {part: _utterances(path, lists, [key]) for part, key in _KEYS.items()}


def _lists(path: Path) -> dict[str, Any]:
    match [value for _, value in read_json(path)]:
        case [dict(lists)]:
            return lists
    raise file_error(path, None, f"this is not one JSON object. {_FORMAT}")


def _utterances(path: Path, lists: dict[str, Any], keys: Iterable[str]) -> list[Utterance]:
    records = []
    for key in keys:
        if not isinstance(lists.get(key), list):
            raise file_error(path, None, f"there is no list named {key!r}. {_FORMAT}")
        for number, pair in enumerate(lists[key], 1):
            if not isinstance(pair, list) or len(pair) != 2:
                raise file_error(path, None, f"item {number} of {key!r} is not a pair. {_FORMAT}")
            records.append((1, {"id": f"{key}-{number}", "text": pair[0], "label": pair[1]}))
    return utterances_from_records(path, records)
