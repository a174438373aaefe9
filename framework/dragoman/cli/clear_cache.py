"""`dragoman clear-cache`: deletes every cache that holds users' text or speech."""

import argparse
from pathlib import Path

from dragoman.cache.folder import clear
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
        "made on another machine",
    )
    folders = [Path(name).expanduser() for name in parser.parse_args(argv).folders]
    for folder in folders:
        if not folder.is_dir():
            raise file_error(folder, None, "there is no such folder. Check the path.")

    cleared = [f"Cleared {path}" for path in clear(folders)]
    print("\n".join(cleared) or "No cache holds any text.")
