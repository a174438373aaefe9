"""BANKING77 (Casanueva et al., 2020), under CC BY 4.0."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from dragoman.data import Utterance
from dragoman_plugins.readers.common.public import GitHubCorpus
from dragoman_plugins.readers.table import Table

SOURCE = GitHubCorpus(
    "banking77", "PolyAI-LDN/task-specific-datasets", "57ec275d8078af65b7731c2a98be812d844a6d6b"
)
SHA256 = {
    "train": "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
    "test": "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
}


@dataclass
class Banking77:
    """BANKING77: English questions to a bank, with 77 fine-grained intents."""

    suffixes: ClassVar[tuple[str, ...]] = ()

    def utterances(self, path: Path) -> list[Utterance]:
        return Table().utterances(path)

    def parts(self, root: Path | None) -> dict[str, list[Utterance]]:
        parts = {}
        for part, sha256 in SHA256.items():
            path = SOURCE.file(root, f"banking_data/{part}.csv", sha256)
            parts[part] = [replace(u, id=f"{part}-{u.id}") for u in self.utterances(path)]
        return parts
