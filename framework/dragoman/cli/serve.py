"""`dragoman serve`: serves stored models over HTTP."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from dragoman.cli.model_options import add_overrides
from dragoman.extras import require
from dragoman.progress import tell
from dragoman.server.limits import Limits


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman serve", description="Serve a session API, and an interpreter's page."
    )
    parser.add_argument(
        "models", nargs="+", metavar="model", help="a model folder; the first is the default"
    )
    add_overrides(parser)
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="by default, this computer alone")
    parser.add_argument("--log", metavar="FILE", help="add each observed turn to this file")
    parser.add_argument(
        "--proposals",
        metavar="FILE",
        help="add what speakers confirm or correct to this file, for `dragoman proposals`",
    )
    parser.add_argument(
        "--messages",
        action="append",
        metavar="LANG.json",
        help="the page's texts in another language, or in your own words; repeatable",
    )
    parser.add_argument(
        "--no-reload", action="store_true", help="keep a model, even if its folder gets another"
    )
    parser.add_argument(
        "--no-confirm",
        action="store_true",
        help="have the page speak a weak translator's output before its speaker confirms it",
    )
    for flag, default, meaning in [
        ("--sessions", Limits.sessions, "the most sessions at a time"),
        ("--turns", Limits.turns, "the most turns in a session"),
        ("--idle-minutes", Limits.idle_minutes, "how long an unused session lasts"),
        ("--streams", Limits.streams, "the most live streams at a time"),
    ]:
        parser.add_argument(
            flag, type=_positive, default=default, metavar="N", help=f"{meaning}; default {default}"
        )
    args = parser.parse_intermixed_args(argv)
    if args.log and args.proposals and Path(args.log).resolve() == Path(args.proposals).resolve():
        parser.error("--log and --proposals need a file each")

    for module in "fastapi", "fastapi_offline", "python_multipart", "uvicorn", "websockets":
        require(module, "serve")
    from dragoman.server import launch
    from dragoman.server.messages import Messages
    from dragoman.server.turn_log import TurnLog
    from dragoman.watch import Watched

    with launch.listen(args.host, args.port) as listener:
        messages = Messages(args.messages or ())
        watched: list[Watched] = []
        for folder in args.models:
            watched.append(Watched(folder, args.set or (), beside=watched))
        log, proposals = (TurnLog(path) if path else None for path in (args.log, args.proposals))
        limits = Limits(args.sessions, args.turns, args.idle_minutes, args.streams)
        server = launch.server(
            lambda: [each.serving for each in watched],
            listener,
            limits,
            log,
            proposals,
            messages,
            not args.no_confirm,
        )
        if not launch.is_local(listener):
            tell("Anyone who can reach this address can use it, and nothing is encrypted.")
        for each in watched:
            if each.model.privacy.counts.are_lower_bounds:
                tell(
                    f"{each.folder} does not record which of its words are rare, so the server "
                    "hides all that may be. Train it again for its suggestions, roles and next "
                    "words."
                )
        url = launch.url(listener)
        tell(f"The interpreter is at {url} and the API at {url}/docs. Ctrl+C stops it.")
        with ExitStack() as watching:
            for each in [] if args.no_reload else watched:
                watching.enter_context(each.refreshing())
            server.run([listener])


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"give a whole number from 1, not '{text}'")
    return int(text)
