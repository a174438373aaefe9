"""Trains the engines that learn from the corpus."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dragoman.cache.folder import cache_dir
from dragoman.concepts.inventory import sentence_key
from dragoman.corpus.languages import with_target
from dragoman.data import Turn
from dragoman.errors import DragomanError, engine_errors, unwritable
from dragoman.experiments.run import Part, Run
from dragoman.files.outputs import make_private_folder
from dragoman.interfaces import TrainingCorpus
from dragoman.progress import tell
from dragoman.registry import build, flaw, has_method, plugins_in
from dragoman.stage_cache import stage
from dragoman.stored import Stored

CHECKPOINTS = ".checkpoints"  # in `out`
LEARNING_KINDS = "recognizer", "translator", "external_lm"


class EngineTraining(Part):
    """Trains the engines and the stages that have a `fit`, and keeps those that learned."""

    def __init__(self, run: Run) -> None:
        self.run, config = run, run.config
        places = {kind: (kind, config[kind]) for kind in LEARNING_KINDS if config.get(kind)}
        places |= {f"stage.{name}": ("stage", each) for name, each in config["stage"].items()}
        self._plugins = {}
        for place, (kind, options) in places.items():
            with engine_errors(kind):
                self._plugins[place] = kind, options["name"], build(kind, options)

    def train(self) -> None:
        run = self.run
        train, dev = run.learning_dialogs()
        languages = with_target(
            run.model.languages if run.is_two_way else run.corpus.languages,
            run.config["translation_lang"],
        )
        corpus = TrainingCorpus(tuple(train), tuple(dev), tuple(languages), run.seed)
        corpus = replace(corpus, pairs=self._own_pairs() if run.is_two_way else ())
        halves = run.earlier.fitted.values() if run.earlier else ()
        before, fitted = {place: each for half in halves for place, each in half.items()}, {}
        for place, (kind, name, plugin) in self._plugins.items():
            if not has_method(plugin, "fit"):
                continue
            fitting = Fitting(plugin, corpus)
            fitting.checkpoints, fitting.earlier = (
                _checkpoints(run.config, place),
                before.get(place),
            )
            with engine_errors(kind):
                if (engine := fitting.fit()) is None:
                    continue
            problem = flaw(kind, type(engine)) if isinstance(engine, Stored) else "it is not Stored"
            if problem:
                raise DragomanError(f"What {kind}={name} fitted is unusable: {problem}.")
            fitted[place] = engine
        run.model.fitted = {next(iter(run.model.configs)): fitted}

    def _own_pairs(self) -> tuple[Turn, ...]:
        """List the memories' units and the approved phrases, but for those that are tested."""
        run: Any = self.run
        pairs = list(getattr(run.parts.get("memory"), "units", ()))
        for book in run.model.phrasebooks:
            approved = (c for c in book.matcher.inventory.concepts if c.approved and c.is_usable)
            pairs += (Turn(c.wording, None, book.found.lang, c.canonical) for c in approved)
        tested = {sentence_key(turn.text) for dialog in run.corpus.test for turn in dialog.turns}
        return tuple(
            pair
            for pair in pairs
            if tested.isdisjoint(map(sentence_key, (pair.text, pair.translation or "")))
        )


@dataclass
class Fitting:
    """One call of `fit`, which a sweep's jobs share. The first two fields decide its result."""

    plugin: Any
    corpus: TrainingCorpus
    checkpoints: Path | None = field(default=None, init=False)
    earlier: Any = field(default=None, init=False)

    @stage
    def fit(self) -> Any:
        corpus = replace(self.corpus, checkpoints=self.checkpoints, earlier=self.earlier)
        return self.plugin.fit(corpus)


@contextmanager
def sole_use_of_checkpoints(config: Mapping[str, Any], out: Path) -> Iterator[None]:
    """Wait for any other run that trains engines into `out`. This one may then keep its result."""
    plugins = (plugin for plugin in plugins_in(config) if plugin.kind in (*LEARNING_KINDS, "stage"))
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


def _checkpoints(config: Mapping[str, Any], place: str) -> Path | None:
    if config["out"] is None:
        return None
    folder = Path(str(config["out"]), CHECKPOINTS, place).expanduser()
    try:
        make_private_folder(folder)
    except OSError as error:
        raise unwritable(config["out"], error, "or change `out`") from error
    return folder
