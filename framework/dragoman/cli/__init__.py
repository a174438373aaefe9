"""The `dragoman` command. Each subcommand is a module, imported only when it runs."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from dragoman.errors import DragomanError, secrets_removed
from dragoman.redaction import redacted

COMMANDS = {
    "run": "train and evaluate a model; with no arguments, on the embedded demo",
    "inspect": "show how a corpus is read: its reader, counts, speakers and first turns",
    "plugins": "list the installed plugins and their options",
    "translate": "translate text or speech with a stored model",
    "serve": "serve a stored model: a session API and an interpreter's page",
    "export": "write a stored model's background, a cluster or a dialog's mixture as ARPA",
    "mix": "interpolate ARPA files into one, with weights tuned on a text",
    "review": "put the edits in a phrasebook into a stored model",
    "proposals": "write what speakers confirmed or corrected as a workbook for the reviewer",
    "erase": "erase a person from a model, its outputs, the caches and a server's files",
    "clear-cache": "delete the caches that hold users' text; downloaded models stay",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    # Windows would write redirected output in its code page, which lacks most scripts.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    parser = argparse.ArgumentParser(
        prog="dragoman",
        description="Adapts speech translation to the conversation at hand.",
        epilog="`dragoman COMMAND --help` says more.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(argv[:1] or ["--help"]).command
    try:
        with secrets_removed():
            import_module(f"dragoman.cli.{command.replace('-', '_')}").main(argv[1:])
    except (DragomanError, OSError) as error:
        print(f"dragoman: {redacted(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except SystemError as error:  # numba wraps a Ctrl-C that arrives as a kernel returns
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if not isinstance(cause, KeyboardInterrupt):
            raise
        return 130
    return 0
