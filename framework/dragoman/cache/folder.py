"""Where the caches are, and deleting those that hold users' text or speech."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from dragoman.errors import DragomanError, unwritable
from dragoman.files.outputs import make_private, make_private_folder, open_private

# The folders in the user's cache that are not downloads.
OUTPUTS = "outputs"  # of the engines
_RECORDS = "stage-caches"  # the paths of the stage caches that runs have used
_STAGE_CACHES = "threads-[0-9]*"  # as runs name them
# A cache holds NAME/KEY.zip, and their locks. Up to 0.9.0, a stage's entry was a folder with a
# draft beside it, and the engines' outputs were in databases.
_ENTRY = re.compile(r"[0-9a-f]{32}(\.zip|\.lock)?|\.[0-9a-f]{32}\.(lock|(\d+\.)?draft)")
_DATABASE = re.compile(r"(nbest|heard|heard_in_noise)\.sqlite(-journal)?")


def cache_dir() -> Path:
    """Give $DRAGOMAN_CACHE, or else the user's cache folder, creating it if need be."""
    import pooch

    folder = Path(os.environ.get("DRAGOMAN_CACHE") or pooch.os_cache("dragoman")).expanduser()
    try:
        # The folder may be the user's own, or be shared for its models, so it keeps its mode.
        make_private_folder(folder)
    except OSError as error:
        raise DragomanError(
            f"The cache folder {folder} cannot be used ({error.strerror}). "
            "Set DRAGOMAN_CACHE to a folder of your own that you can write to."
        ) from error
    return folder


def prepare_stage_cache(folder: Path) -> None:
    """Make the folder private, and record it in the user's cache so that `clear` finds it."""
    try:
        make_private_folder(folder)
        if folder.stat().st_mode & 0o077:
            make_private(folder)
    except OSError as error:
        raise unwritable(folder, error, "or set cache=false") from error
    path = os.fsencode(folder.resolve())
    record = cache_dir() / _RECORDS / f"{hashlib.sha256(path).hexdigest()}.path"
    try:
        make_private_folder(record.parent)
        with open_private(record) as file:
            file.write(path)
    except OSError as error:
        raise unwritable(record.parent, error, "or set DRAGOMAN_CACHE") from error


def clear(searched: Iterable[Path] = ()) -> Iterator[Path]:
    """Delete the engines' outputs, the stage caches that runs have used, and any under `searched`.

    Yields each place as it goes. Only entries are deleted, since a folder may hold other things.
    """
    for file in sorted(cache_dir().iterdir()):
        if _DATABASE.fullmatch(file.name) and file.is_file():
            file.resolve().unlink()  # the data itself, if the user has linked it from another disk
            file.unlink(missing_ok=True)
            yield file
    for folder in [cache_dir() / OUTPUTS, *_stage_caches(searched)]:
        if entries := [path for path in folder.glob("*/*") if _is_entry(path)]:
            for entry in entries:
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
            for emptied in *{entry.parent for entry in entries}, folder:
                with suppress(OSError):  # it holds something else
                    emptied.rmdir()
            yield folder


def _stage_caches(searched: Iterable[Path]) -> list[Path]:
    records = (cache_dir() / _RECORDS).glob("*.path")
    recorded = (Path(os.fsdecode(record.read_bytes())) for record in records)
    found = (
        folder
        for root in map(Path.resolve, searched)
        for folder in [root, *root.rglob(_STAGE_CACHES)]
        if folder.match(_STAGE_CACHES)
    )
    return sorted({*filter(Path.is_absolute, recorded), *found})


def _is_entry(path: Path) -> bool:
    """Whether this is a result, a draft or a lock."""
    if not _ENTRY.fullmatch(path.name) or path.is_symlink() or path.parent.is_symlink():
        return False
    return bool(path.suffix) or any(path.glob("arrays-*"))
