"""Writes a run's files: for their owner alone, each in one step, and never over an edited one."""

import errno
import glob
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

from dragoman.progress import tell

LEDGER = ".dragoman.json"  # the hashes of what runs have written here
MAX_VERSIONS = 50  # of one file, that the ledger remembers
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


def make_private_folder(path: Path) -> None:
    """Create a folder and any missing parents for the owner alone. Others keep their modes."""
    for folder in reversed([path, *path.parents]):
        if not folder.is_dir():
            folder.mkdir(PRIVATE_FOLDER, exist_ok=True)


def open_private(path: Path, mode: Literal["wb", "ab"] = "wb") -> BinaryIO:
    """Open a file for writing. If it is new, only its owner can ever read it."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, PRIVATE_FILE))


def make_private(path: Path) -> None:
    """Take the group's and others' rights from an existing file, or a folder and all it holds."""
    for each in [path, *path.rglob("*")]:
        # A link's target is not ours, and a file system such as FAT has no modes to set.
        with suppress(FileNotFoundError, PermissionError):
            if not each.is_symlink() and (mode := each.stat().st_mode) & 0o077:
                each.chmod(mode & PRIVATE_FOLDER)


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
    """Write a file for its owner alone. An interrupted write leaves the earlier file."""
    with _drafted(path, content):
        pass


@contextmanager
def _drafted(path: Path, content: bytes) -> Iterator[None]:
    """Write beside `path` on entry, and rename in on a clean exit."""
    _clear_drafts(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        with open_private(draft) as file:
            file.write(content)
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
    written = _ledger(path.parent).get(path.name, [])
    return path.exists() and _digest(path.read_bytes()) not in written


def was_written(digest: str, folder: Path) -> bool:
    """Whether a run wrote a file with this SHA-256 into `folder`, under any name."""
    return any(digest in versions for versions in _ledger(folder).values())


def make_outputs_private(folder: Path) -> None:
    """Restrict the files that runs have written here, since 0.2.0 left their modes to the umask."""
    for name in [LEDGER, *_ledger(folder)]:
        if (folder / name).is_file():
            make_private(folder / name)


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
            make_private_folder(path.parent)
            drafts.enter_context(_drafted(path, content))
            # Older hashes stay, so that a run that stops here is not taken for a person.
            ledger, present = _ledger(path.parent), [path.read_bytes()] if path.exists() else []
            versions = [*map(_digest, [content, *present]), *ledger.get(path.name, [])]
            ledger[path.name] = [*dict.fromkeys(versions)][:MAX_VERSIONS]
            write_whole(path.with_name(LEDGER), json.dumps(ledger).encode())
        yield paths
    for asked, path in zip(files, paths, strict=True):
        _remove_superseded(asked, path)
    for folder in {path.parent for path in paths}:
        make_outputs_private(folder)


def _remove_superseded(asked: Path, written: Path) -> None:
    """An earlier run's NAME.new.EXT would keep text that the corpus may since have lost."""
    for name in _ledger(asked.parent):
        other = asked.with_name(name)
        if other != written and name.replace(".new", "") == asked.name and not is_edited(other):
            other.unlink(missing_ok=True)


def _unedited(asked: Path) -> Path:
    path = asked
    while is_edited(path):
        path = path.with_suffix(f".new{path.suffix}")
    if path != asked:
        tell(f"{asked} has been edited, so it stays as it is. This run's is {path}.")
    return path


def _ledger(folder: Path) -> dict[str, list[str]]:
    """Without a sound one, every file counts as edited, and so none is lost."""
    try:
        ledger = json.loads((folder / LEDGER).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    entries = ledger.items() if isinstance(ledger, dict) else ()
    return {n: v for n, v in entries if n and Path(n).name == n and isinstance(v, list)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
