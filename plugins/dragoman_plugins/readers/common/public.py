"""Finds a public corpus's files in the user's folder, or downloads them from GitHub."""

import os
from dataclasses import dataclass
from pathlib import Path

from dragoman.errors import DragomanError, file_error
from dragoman.hub import cache_dir

HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class GitHubCorpus:
    """A corpus's repository, pinned to a commit."""

    name: str
    repository: str
    commit: str

    def folder(self, root: Path, *markers: str) -> Path:
        """Find the corpus's folder, `root` or one inside it, by one of the files `markers`."""
        for folder in (root / self.name, root / self.repository.split("/")[1], root):
            if any(os.path.isfile(folder / sign) for sign in markers):
                return folder
        raise file_error(
            root,
            None,
            f"{self.name} is not here. Set corpus.root to the folder that holds "
            f"{' or '.join(markers)}, or leave it unset to download the corpus.",
        )

    def file(self, root: Path | None, file: str, sha256: str) -> Path:
        """Find one of its files under `root`, with or without its folders, or download it."""
        if root is None:
            return self.download(file, sha256)
        name = Path(file).name
        folder = self.folder(root, *dict.fromkeys([name, file]))
        return folder / (file if os.path.isfile(folder / file) else name)

    @property
    def cache(self) -> Path:
        return cache_dir() / self.name / self.commit

    def download(self, file: str, sha256: str | None) -> Path:
        """Download a file of the repository, unless it is in the cache already."""
        import pooch

        # pooch would print advice meant for us, once for each file.
        pooch.get_logger().setLevel("WARNING")
        url = f"{HOST}/{self.repository}/{self.commit}/{file}"
        path = self.cache / file
        try:
            pooch.retrieve(url, sha256, fname=path.name, path=path.parent)
        except OSError as error:  # which the errors of requests derive from
            raise self.failure(
                f"{url} could not be fetched and saved ({type(error).__name__})"
            ) from error
        except ValueError as error:
            raise self.failure(f"{url} does not match its checksum") from error
        return path

    def failure(self, reason: str) -> DragomanError:
        return DragomanError(
            f"Could not download {self.name}: {reason}. Try again, or set corpus.root to a copy of "
            f"https://github.com/{self.repository} at commit {self.commit}."
        )
