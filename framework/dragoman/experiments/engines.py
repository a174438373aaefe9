"""Trains the engines that learn from the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dragoman.corpus.languages import with_target
from dragoman.data import Dialog
from dragoman.errors import DragomanError, unwritable
from dragoman.files.outputs import make_private_folder
from dragoman.interfaces import TrainingCorpus
from dragoman.interfaces.engines import is_in_domain
from dragoman.registry import build, flaw, has_method
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.model import Model
from dragoman.stored import Stored

CHECKPOINTS = ".checkpoints"  # in `out`


def fit_engines(
    config: Mapping[str, Any],
    train: Sequence[Dialog],
    dev: Sequence[Dialog],
    languages: Sequence[str],
    earlier: Model | None,
) -> dict[str, Any]:
    """Train the configured engines that have a `fit`, and give those that learned, by kind."""
    languages = with_target(languages, config["translation_lang"])
    corpus = TrainingCorpus(tuple(train), tuple(dev), tuple(languages), config["seed"])
    halves = earlier.fitted.values() if earlier else ()
    before, fitted = {kind: engine for half in halves for kind, engine in half.items()}, {}
    for kind in filter(config.get, ("recognizer", "translator", "external_lm")):
        with engine_errors(kind):
            plugin = build(kind, config[kind])
            if not has_method(plugin, "fit"):
                continue
            checkpoints = _checkpoints(config, kind)
            engine = plugin.fit(replace(corpus, checkpoints=checkpoints, earlier=before.get(kind)))
        if engine is None:
            continue
        problem = flaw(kind, type(engine)) if isinstance(engine, Stored) else "it is not Stored"
        if problem:
            raise DragomanError(
                f"What {kind}={config[kind]['name']} fitted is unusable: {problem}."
            )
        fitted[kind] = engine
    return fitted


def translators(plugin: Any, fitted: Mapping[str, Any]) -> tuple[Any, Any]:
    """Give the general translator, and the in-domain one that serves beside it, if any."""
    learned = fitted.get("translator", plugin)
    return (plugin, learned) if is_in_domain(learned) else (learned, None)


def _checkpoints(config: Mapping[str, Any], kind: str) -> Path | None:
    if config["out"] is None:
        return None
    folder = Path(str(config["out"]), CHECKPOINTS, kind).expanduser()
    try:
        make_private_folder(folder)
    except OSError as error:
        raise unwritable(config["out"], error, "or change `out`") from error
    return folder
