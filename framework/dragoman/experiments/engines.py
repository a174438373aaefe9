"""Trains the engines that learn from the corpus."""

from collections.abc import Mapping, Sequence
from typing import Any

from dragoman.corpus.languages import with_target
from dragoman.data import Dialog
from dragoman.errors import DragomanError
from dragoman.interfaces import TrainingCorpus
from dragoman.registry import build, flaw, has_method
from dragoman.runtime.engines import engine_errors
from dragoman.stored import Stored


def fit_engines(
    config: Mapping[str, Any],
    train: Sequence[Dialog],
    dev: Sequence[Dialog],
    languages: Sequence[str],
) -> dict[str, Any]:
    """Train the configured engines that have a `fit`, and give those that learned, by kind."""
    languages = with_target(languages, config["translation_lang"])
    corpus = TrainingCorpus(tuple(train), tuple(dev), tuple(languages), config["seed"])
    fitted = {}
    for kind in filter(config.get, ("recognizer", "translator", "external_lm")):
        with engine_errors(kind):
            plugin = build(kind, config[kind])
            engine = plugin.fit(corpus) if has_method(plugin, "fit") else None
        if engine is None:
            continue
        problem = flaw(kind, type(engine)) if isinstance(engine, Stored) else "it is not Stored"
        if problem:
            raise DragomanError(
                f"What {kind}={config[kind]['name']} fitted is unusable: {problem}."
            )
        fitted[kind] = engine
    return fitted
