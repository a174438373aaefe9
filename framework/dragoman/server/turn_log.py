"""The files of observed turns that `dragoman serve --log` and `--proposals` write."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from fastapi import HTTPException

from dragoman.data import Turn
from dragoman.errors import file_error
from dragoman.files.journal import Entry, Journal
from dragoman.progress import tell

REMEMBERED = 10_000  # ids; a caller repeats only a turn that it has had no answer for


class TurnLog:
    """A record of each observed turn. One with an id is written once, even after a restart."""

    def __init__(self, path: str | Path) -> None:
        self._journal, self._lock = Journal(path), Lock()
        self._ids: deque[object] = deque(maxlen=REMEMBERED)
        self.last_session = 0  # the highest number that the file has
        try:
            with self._journal.appending():
                for record in map(Entry.record, self._journal.entries()):
                    self._ids.extend(filter(None, [record.get("id")]))
                    if isinstance(number := record.get("session"), int):
                        self.last_session = max(self.last_session, number)
        except OSError as error:
            raise file_error(path, None, f"it cannot be written ({error.strerror}).") from error

    @contextmanager
    def writing(self, session: int, turn: Turn, turn_id: str | None, **more: Any) -> Iterator[None]:
        """Write a turn. It is taken out again if the block raises, as when another file is full."""
        record = {"time": _now(), "session": session}
        record |= {key: getattr(turn, key) for key in ("speaker", "lang", "text", "translation")}
        record |= more | ({"id": turn_id} if turn_id else {})
        with self._changing("written to"):
            with self._journal.appending(*([] if turn_id in self._ids else [record])):
                yield
            self._ids.extend(filter(None, [turn_id]))

    def remove(self, turn_id: str) -> None:
        """Take a withdrawn turn out of the file. A pipe or a terminal is told of it instead."""
        path = self._journal.path
        with self._changing("removed from"):
            self._ids.append(turn_id)  # in case the call that observes it is still on its way
            if path.exists() and not path.is_file():
                with self._journal.appending({"time": _now(), "withdrawn": turn_id}):
                    return
            self._journal.remove(
                lambda entry: turn_id.encode() in entry.raw and entry.record().get("id") == turn_id
            )

    @contextmanager
    def _changing(self, change: str) -> Iterator[None]:
        """Hold the lock, and tell the caller of a failure. Only the server's user gets the path."""
        try:
            with self._lock:
                yield
        except OSError as error:
            tell(f"A turn could not be {change} {self._journal.path} ({error.strerror}).")
            problem = f"The turn could not be {change} the server's files ({error.strerror})."
            raise HTTPException(507, f"{problem} Have that fixed, and try again.") from error


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
