"""The folder that keeps, for all of a user's runs, what is costly to make again."""

import os
from pathlib import Path

from dragoman.errors import DragomanError


def cache_dir() -> Path:
    """$DRAGOMAN_CACHE, or else the user's cache folder. All that is in it can be made again."""
    import pooch

    folder = Path(os.environ.get("DRAGOMAN_CACHE") or pooch.os_cache("dragoman")).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DragomanError(
            f"The cache folder {folder} cannot be made ({error.strerror}). "
            "Set DRAGOMAN_CACHE to a folder that you can write to."
        ) from error
    return folder
