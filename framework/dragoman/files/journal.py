"""A file of JSON records, a line each, which a full disk never leaves with half a line."""

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from filelock import FileLock

from dragoman.files.outputs import PRIVATE_FILE, drafting, make_private, open_private

# Releases up to 0.8.0 could leave half a record, and then wrote the next one onto its line.
_START = re.compile(rb'(?=\{"time": ")')


class Entry(NamedTuple):
    line: int
    raw: bytes

    def record(self) -> dict[str, Any]:
        """Parse the entry. It is empty if it is no JSON object, as when it was cut short."""
        with suppress(ValueError, RecursionError):
            if isinstance(record := json.loads(self.raw), dict):
                return record
        return {}

    def is_cut_short(self) -> bool:
        return not self.record() and b'{"time": "'.startswith(self.raw[:10])


class Journal:
    """Only its owner can read it. It may also be a pipe or a terminal, which keeps nothing."""

    def __init__(self, path: str | Path) -> None:
        self.path, self._lock = Path(path).expanduser(), Lock()

    def entries(self) -> Iterator[Entry]:
        if not self.path.is_file():
            return
        with open(self.path, "rb") as file:
            for line, content in enumerate(file, 1):
                parts = _START.split(content.removeprefix(BOM_UTF8).strip())
                yield from (Entry(line, raw) for raw in parts if raw)

    @contextmanager
    def appending(self, *records: dict[str, Any]) -> Iterator[None]:
        """Add records. They are taken out again if they do not fit, or if the block raises."""
        lines = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
        with self._locked():
            size = self.path.stat().st_size if self.path.is_file() else 0
            try:
                with open_private(self.path, "ab") as file:
                    file.write(self._line_end(size) + lines.encode(errors="replace"))
                yield
            except BaseException:
                with suppress(OSError):  # a pipe cannot take anything back
                    os.truncate(self.path, size)
                raise

    def remove(self, is_removed: Callable[[Entry], bool]) -> int:
        """Replace the file with one that lacks some entries, and return their number."""
        with self._locked():
            if removed := sum(map(is_removed, self.entries())):
                kept = (entry.raw + b"\n" for entry in self.entries() if not is_removed(entry))
                with drafting(self.path.resolve()) as draft, open_private(draft) as file:
                    file.writelines(kept)
        return removed

    def _line_end(self, size: int) -> bytes:
        """Give the line break that the file's last line lacks, if it does."""
        if not size:
            return b""
        with open(self.path, "rb") as file:
            file.seek(size - 1)
            return b"" if file.read(1) == b"\n" else b"\n"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep out other threads, and a process that erases someone while a server writes."""
        lock: AbstractContextManager[object] = nullcontext()
        if self.path.is_file():
            make_private(path := self.path.resolve())  # a tool that rotates logs may have made it
            # Where no file can be made beside it, none can replace it either.
            if os.access(path.parent, os.W_OK):
                lock = FileLock(path.with_name(f".{path.name}.lock"), mode=PRIVATE_FILE)
        with self._lock, lock:
            yield
