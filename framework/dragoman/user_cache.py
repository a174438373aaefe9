"""The folder that keeps, for all of a user's runs, what is costly to make again."""

import os
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from dragoman.errors import DragomanError
from dragoman.outputs import make_private, make_private_folder

# The databases in the cache that hold users' text or speech. All else in it is downloaded.
ShelfName: TypeAlias = Literal["nbest", "heard", "heard_in_noise"]


def cache_dir() -> Path:
    """$DRAGOMAN_CACHE, or else the user's cache folder. All that is in it can be made again."""
    import pooch

    folder = Path(os.environ.get("DRAGOMAN_CACHE") or pooch.os_cache("dragoman")).expanduser()
    try:
        make_private_folder(folder)
        # The folder may be the user's own, or be shared for its models, so it keeps its mode.
        for file in shelf_files(folder):
            make_private(file)
    except OSError as error:
        raise DragomanError(
            f"The cache folder {folder} cannot be used ({error.strerror}). "
            "Set DRAGOMAN_CACHE to a folder of your own that you can write to."
        ) from error
    return folder


def shelf_files(folder: Path) -> list[Path]:
    """The databases that are in a cache folder, with the journals that killed runs left."""
    names = (f"{name}.sqlite{end}" for name in get_args(ShelfName) for end in ("", "-journal"))
    return [folder / name for name in names if (folder / name).is_file()]
