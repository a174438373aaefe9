"""The files of observed turns that `dragoman serve --log` and `--proposals` write."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO

from dragoman.data import Turn
from dragoman.errors import file_error
from dragoman.files.outputs import drafting, make_private, open_private
from dragoman.progress import tell

REMEMBERED = 10_000  # ids; a caller repeats only a turn that it has had no answer for

_ID = re.compile(rb'"id": "([\w-]+)"\}$')  # it is a record's last field


class TurnLog:
    """A line of JSON for each observed turn, in a file that only its owner can read.

    A turn with an id is written once, even if the server has started again meanwhile.
    """

    def __init__(self, path: str | Path) -> None:
        self.path, self._lock = Path(path).expanduser(), Lock()
        try:
            self._open().close()
            self._ids = deque(filter(None, map(_id_of, self._lines())), REMEMBERED)
        except OSError as error:
            raise file_error(path, None, f"it cannot be written ({error.strerror}).") from error

    def write(self, session: int, turn: Turn, turn_id: str | None = None, **more: Any) -> None:
        record = {"time": _now(), "session": session}
        record |= {key: getattr(turn, key) for key in ("speaker", "lang", "text", "translation")}
        with self._changing():
            if turn_id not in self._ids:
                self._append(record | more | ({"id": turn_id} if turn_id else {}))
                self._ids.extend(filter(None, [turn_id]))

    def remove(self, turn_id: str) -> None:
        """Take a withdrawn turn out of the file. A pipe or a terminal is told of it instead."""
        with self._changing():
            self._ids.append(turn_id)  # in case the call that observes it is still on its way
            if not self.path.is_file():
                if self.path.exists():
                    self._append({"time": _now(), "withdrawn": turn_id})
            elif turn_id in map(_id_of, self._lines()):
                with drafting(self.path.resolve()) as draft, open_private(draft) as file:
                    file.writelines(line for line in self._lines() if _id_of(line) != turn_id)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Hold the lock. A failure is only reported, since the session has changed already."""
        try:
            with self._lock:
                yield
        except OSError as error:
            tell(f"{self.path}: a turn could not be written or removed ({error.strerror}).")

    def _append(self, record: dict[str, Any]) -> None:
        with self._open() as file:
            file.write(f"{json.dumps(record, ensure_ascii=False)}\n".encode())

    def _lines(self) -> Iterator[bytes]:
        if self.path.is_file():
            with open(self.path, "rb") as file:
                yield from file

    def _open(self) -> BinaryIO:
        # The user, or a tool that rotates logs, may have created it. A terminal keeps its mode.
        if self.path.is_file():
            make_private(self.path.resolve())
        return open_private(self.path, "ab")


def _id_of(line: bytes) -> str | None:
    return match[1].decode() if (match := _ID.search(line.rstrip()[-100:])) else None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
