"""Writes files and folders atomically, and for their owner alone."""

import errno
import glob
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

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
    """Fsync a file's content, or a folder's list of names.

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
    """Write a file atomically, for its owner alone."""
    with drafting(path) as draft, open_private(draft) as file:
        file.write(content)


@contextmanager
def drafting(path: Path, locked: bool = False) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, and rename that to `path` on a clean exit.

    It is flushed first, so neither a kill, a full disk nor a power cut leaves half of it. A folder
    is merged into one that is already there: its subfolders first, and its files last.
    The drafts of killed writers are removed. With `locked`, the caller holds a lock that every
    writer of `path` takes, so that all drafts are such, whichever process now has their id.
    """
    _clear_drafts(path, locked)
    # A private folder hides the draft, whatever modes the library that writes it gives.
    holder = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        holder.mkdir(PRIVATE_FOLDER)
        yield (draft := holder / path.name)
        with ThreadPoolExecutor(16) as pool:  # flushes that wait together share a trip to the disk
            list(pool.map(flush, [*draft.rglob("*"), draft]))
        _rename(draft, path)
        flush(path.parent)
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def _rename(draft: Path, path: Path) -> None:
    if draft.is_dir() and path.is_dir() and any(path.iterdir()):
        # Such a folder cannot be swapped in one step, but a file in it that names the rest can.
        for is_kind in Path.is_dir, Path.is_file:
            for entry in list(filter(is_kind, draft.iterdir())):
                _rename(entry, path / entry.name)
            flush(path)
    else:
        draft.replace(path)


def _clear_drafts(path: Path, locked: bool) -> None:
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.draft"):
        import psutil

        writer = draft.name[len(path.name) + 2 : -len(".draft")]
        if not writer.isdecimal():
            continue  # of another file, whose name extends this one's
        if locked or int(writer) == os.getpid() or not psutil.pid_exists(int(writer)):
            shutil.rmtree(draft, ignore_errors=True)
