"""`dragoman export`: writes a stored model's LM as an ARPA file."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from dragoman.errors import DragomanError, file_error

if TYPE_CHECKING:
    from dragoman.runtime.model import Model
    from dragoman.runtime.session import Session


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman export",
        description="Write the background, one cluster, or the mixture for the rest of a dialog, "
        "as one normalised ARPA file.",
    )
    parser.add_argument("model", type=Path, help="a model folder")
    parser.add_argument("--arpa", type=Path, required=True, help="the file to write; .gz packs it")
    parser.add_argument("--lang", help="the LM's language")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--cluster", type=int, metavar="N", help="a sub-domain's number")
    which.add_argument("--history", type=Path, metavar="FILE", help="the dialog so far")
    parser.add_argument("--speaker", help="with --history: whose turns; without it, everyone's")
    parser.add_argument("--reader", help="with --history: its format, if its name does not tell")
    args = parser.parse_args(argv)
    if not args.history and (args.speaker or args.reader):
        parser.error("--speaker and --reader need --history")

    from dragoman.arpa.write import check_target, write_arpa
    from dragoman.runtime import export
    from dragoman.runtime.model import load

    model = load(args.model)
    named = [args.history, *(config.get("background") for config in model.configs.values())]
    inputs = [Path(str(name)).expanduser() for name in named if name]
    check_target(args.arpa, [*inputs, *args.model.expanduser().rglob("*")])
    if args.history:
        table = export.mixture(_replay(model, args.history, args.reader), args.speaker, args.lang)
    elif args.cluster is not None:
        table = export.cluster(model, args.cluster, args.lang)
    else:
        table = export.background(model, args.lang)
    print(write_arpa(table, args.arpa))


def _replay(model: Model, path: Path, reader: str | None) -> Session:
    """Return a session that has observed the one dialog in a file."""
    from dragoman.corpus.dialogs import PARTS, read_parts

    corpus = dict.fromkeys(["name", "root", *PARTS])
    config = {"corpus": corpus, "reader": reader and {"name": reader}}
    dialogs = read_parts(config, {"train": path}, "dialogs")["train"]
    if len(dialogs) != 1:
        raise file_error(path, None, f"it holds {len(dialogs)} dialogs. Give a file with just one.")
    session = model.session()
    for number, turn in enumerate(dialogs[0].turns, 1):
        try:
            session.observe(turn.text, turn.speaker, turn.lang, turn.translation)
        except DragomanError as error:
            raise file_error(path, None, f"turn {number}: {error}") from error
    return session
