"""Trains the engines that learn from the corpus."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dragoman.cache.folder import cache_dir
from dragoman.corpus.languages import with_target
from dragoman.data import Dialog
from dragoman.errors import DragomanError, unwritable
from dragoman.files.outputs import make_private_folder
from dragoman.interfaces import TrainingCorpus
from dragoman.interfaces.engines import is_in_domain
from dragoman.progress import tell
from dragoman.registry import build, flaw, has_method, plugins_in
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.model import Model
from dragoman.stored import Stored

CHECKPOINTS = ".checkpoints"  # in `out`
LEARNING_KINDS = "recognizer", "translator", "external_lm"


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
    for kind in filter(config.get, LEARNING_KINDS):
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


@contextmanager
def sole_use_of_checkpoints(config: Mapping[str, Any], out: Path) -> Iterator[None]:
    """Wait for any other run that trains engines into `out`. This one may then keep its result."""
    plugins = (plugin for plugin in plugins_in(config) if plugin.kind in LEARNING_KINDS)
    if not any(has_method(plugin.cls, "fit") for plugin in plugins):
        yield
        return
    # Not in `out`, which a run that is refused must not create.
    name = hashlib.sha256(os.fsencode(out.resolve())).hexdigest()[:16]
    lock = FileLock(cache_dir() / "runs" / f"{name}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        tell(f"Another run is training into {out}. This one waits for it.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _checkpoints(config: Mapping[str, Any], kind: str) -> Path | None:
    if config["out"] is None:
        return None
    folder = Path(str(config["out"]), CHECKPOINTS, kind).expanduser()
    try:
        make_private_folder(folder)
    except OSError as error:
        raise unwritable(config["out"], error, "or change `out`") from error
    return folder
