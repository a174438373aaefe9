"""The user's cache folder."""

import os
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from dragoman.errors import DragomanError
from dragoman.files.outputs import make_private, make_private_folder

# The databases in the cache that hold users' text or speech. All else in it is downloaded.
CacheName: TypeAlias = Literal["nbest", "heard", "heard_in_noise"]


def cache_dir() -> Path:
    """Give $DRAGOMAN_CACHE, or else the user's cache folder, creating it if need be."""
    import pooch

    folder = Path(os.environ.get("DRAGOMAN_CACHE") or pooch.os_cache("dragoman")).expanduser()
    try:
        make_private_folder(folder)
        # The folder may be the user's own, or be shared for its models, so it keeps its mode.
        for file in cache_files(folder):
            make_private(file)
    except OSError as error:
        raise DragomanError(
            f"The cache folder {folder} cannot be used ({error.strerror}). "
            "Set DRAGOMAN_CACHE to a folder of your own that you can write to."
        ) from error
    return folder


def cache_files(folder: Path) -> list[Path]:
    """List the databases in a cache folder, with the journals that killed runs left."""
    names = (f"{name}.sqlite{end}" for name in get_args(CacheName) for end in ("", "-journal"))
    return [folder / name for name in names if (folder / name).is_file()]
