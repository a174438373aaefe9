"""`dragoman clear-cache`: deletes every cache that holds users' text or speech."""

import argparse
from pathlib import Path

from dragoman.errors import file_error


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman clear-cache",
        description="Delete the cached n-best lists, acoustic scores, transcripts and stages of "
        "all your runs. Downloaded models and corpora stay, as do the runs' own outputs.",
    )
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="FOLDER",
        help="also search this folder for stage caches: those that were moved or copied, or were "
        "made on another machine or by Dragoman 0.2.0",
    )
    folders = [Path(name).expanduser() for name in parser.parse_args(argv).folders]
    for folder in folders:
        if not folder.is_dir():
            raise file_error(folder, None, "there is no such folder. Check the path.")

    from dragoman import stage_cache
    from dragoman.cache import disk

    emptied = 0
    for paths in disk.clear(), stage_cache.clear(folders):
        for path in paths:
            print(f"Cleared {path}")
            emptied += 1
    if not emptied:
        print("No cache holds any text.")
