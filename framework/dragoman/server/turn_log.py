"""The log of observed turns, which `dragoman serve --log` writes."""

import json
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from dragoman.data import Turn
from dragoman.errors import file_error
from dragoman.files.outputs import make_private, open_private
from dragoman.progress import tell


class TurnLog:
    """A line of JSON for each observed turn, added to a file that only its owner can read."""

    def __init__(self, path: str | Path) -> None:
        self.path, self._lock = Path(path).expanduser(), Lock()
        try:
            self._open().close()
        except OSError as error:
            raise file_error(path, None, f"it cannot be written ({error.strerror}).") from error

    def write(self, session: int, turn: Turn) -> None:
        """Append a turn. A failure is only reported, since the turn is in its session already."""
        record = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "session": session}
        record |= {key: getattr(turn, key) for key in ("speaker", "lang", "text", "translation")}
        try:
            with self._lock, self._open() as file:
                file.write(f"{json.dumps(record, ensure_ascii=False)}\n".encode())
        except OSError as error:
            tell(f"{self.path}: a turn could not be written ({error.strerror}).")

    def _open(self) -> BinaryIO:
        # The user, or a tool that rotates logs, may have created it. A terminal keeps its mode.
        if self.path.is_file():
            make_private(self.path.resolve())
        return open_private(self.path, "ab")
