"""`dragoman translate`: a stored model, from the shell."""

import argparse
import json
import sys
from dataclasses import asdict

from dragoman.translation import Translation


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman translate",
        description="Translate by concept where that is safe, and otherwise by MT. Translations "
        "go to standard output, a line each, and their routes to standard error.",
    )
    parser.add_argument("model", help="a model folder")
    parser.add_argument("text", nargs="?", help="without it, each line of standard input")
    parser.add_argument("--lang", help="the input's language")
    parser.add_argument("--json", action="store_true", help="print each whole result as JSON")
    args = parser.parse_intermixed_args(argv)

    from dragoman.model import load

    model = load(args.model)
    for line in sys.stdin if args.text is None else [args.text]:
        result = model.session().translate(line.strip(), lang=args.lang)
        if args.json:
            print(json.dumps(asdict(result), ensure_ascii=False), flush=True)
        else:
            print(result.text or "", flush=True)
            print(_route(result), file=sys.stderr)


def _route(result: Translation) -> str:
    if result.route == "concept":
        status = "approved" if result.approved else "not reviewed"
        return f"[concept {result.concept}, {status}: {result.source!r}]"
    return "[mt]" if result.route == "mt" else "[none: no concept serves, and no MT does]"
