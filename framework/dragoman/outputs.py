"""Writes a run's files, each in one step, and never over one that a person has edited."""

import errno
import glob
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dragoman.progress import tell

LEDGER = ".dragoman.json"  # the hashes of what runs have written here


def flush(path: Path) -> None:
    """Put a file's content, or a folder's list of names, on the disk itself.

    Without this, a power cut may keep a rename and lose what was renamed. Some file systems
    also report only now that they are full.
    """
    if os.name == "nt" and path.is_dir():
        return  # Windows cannot open a folder
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # a file system with no such call
            raise
    finally:
        os.close(descriptor)


def write_whole(path: Path, content: bytes) -> None:
    """An interrupted write leaves the earlier file."""
    with _drafted(path, content):
        pass


@contextmanager
def _drafted(path: Path, content: bytes) -> Iterator[None]:
    """Write beside `path` on entry, and rename in on a clean exit."""
    _clear_drafts(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(content)
        flush(draft)
        yield
        draft.replace(path)
        flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _clear_drafts(path: Path) -> None:
    """Those of writers that were killed."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.draft"):
        import psutil

        writer = draft.name[len(path.name) + 2 : -len(".draft")]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            draft.unlink(missing_ok=True)


def is_edited(path: Path) -> bool:
    """Whether `path` holds something that no run wrote."""
    return path.exists() and _digest(path.read_bytes()) not in _ledger(path).get(path.name, [])


def write_output(path: Path, content: bytes) -> Path:
    """Write to `path` or, if a person has edited that, beside it. Returns where it went."""
    with writing_outputs({path: content}) as [written]:
        return written


@contextmanager
def writing_outputs(files: Mapping[Path, bytes]) -> Iterator[list[Path]]:
    """As `write_output`, but all take their room on entry, and their names on a clean exit.

    So if the disk is too full for one of them, or for what the block writes, none is replaced.
    """
    with ExitStack() as drafts:
        paths = [_unedited(path) for path in files]
        for path, content in zip(paths, files.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts.enter_context(_drafted(path, content))
            # The old hash stays too, so that a run that stops here is not taken for a person.
            versions = [content, path.read_bytes()] if path.exists() else [content]
            ledger = _ledger(path) | {path.name: [_digest(version) for version in versions]}
            write_whole(path.with_name(LEDGER), json.dumps(ledger).encode())
        yield paths


def _unedited(asked: Path) -> Path:
    path = asked
    while is_edited(path):
        path = path.with_suffix(f".new{path.suffix}")
    if path != asked:
        tell(f"{asked} has been edited, so it stays as it is. This run's is {path}.")
    return path


def _ledger(path: Path) -> dict[str, list[str]]:
    """Without a sound one, every file counts as edited, and so none is lost."""
    try:
        ledger = json.loads(path.with_name(LEDGER).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return ledger if isinstance(ledger, dict) else {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
