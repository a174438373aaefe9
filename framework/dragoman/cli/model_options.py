"""The arguments that name a stored model and change its stages."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dragoman.runtime.model import Model


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a model folder")
    add_overrides(parser)


def add_overrides(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        metavar="KEY=VALUE",
        help="swap an engine (translator=neural) or the glossary (glossary=FILE), or set an "
        "engine's options (recognizer.beam=7) or the fusion weights (weights.lm=0.5)",
    )


def open_model(args: argparse.Namespace) -> Model:
    from dragoman.runtime.model import load

    model = load(args.model)
    return model.using(args.set) if args.set else model
