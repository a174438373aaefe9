"""Runs one experiment, and writes what it found."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from dragoman.config.compose import as_yaml, compose_config, resolve
from dragoman.config.unused import refuse_unused
from dragoman.corpus.dialogs import Source, with_stated_languages
from dragoman.errors import DamagedModel, DragomanError, file_error, secrets_removed, unwritable
from dragoman.experiments import task_of
from dragoman.experiments.components.engines import CHECKPOINTS, sole_use_of_checkpoints
from dragoman.experiments.model_update import ModelUpdate
from dragoman.experiments.result import Result
from dragoman.files.ledger import writing_outputs
from dragoman.parallel import using_workers
from dragoman.progress import tell
from dragoman.registry import plugins_in
from dragoman.report.page import render
from dragoman.report.sections import Job
from dragoman.runtime.model import Model, load
from dragoman.stage_cache import caching_in
from dragoman.stored import store

MAX_ATTEMPTS = 3  # to train while others write; after those, they wait
MAX_WORKERS = 8  # by default; each may hold a fold's LMs
FORKED_KINDS = (
    "stage",
    "feature",
    "tokenizer",
    "featurizer",
    "distance",
    "clusterer",
    "lm",
    "policy",
    "rescorer",
    "external_lm",
)


def run(
    overrides: Sequence[str] = (),
    *,
    train: Source | None = None,
    dev: Source | None = None,
    test: Source | None = None,
    config_dir: str | Path | None = None,
) -> Result:
    """Run an experiment, as `dragoman run` does. It writes files only if `out=` is given.

    `train`, `dev` and `test` are paths, or items in memory: objects of `dragoman.data`, or
    mappings shaped like the lines of a JSON Lines corpus.
    """
    composed = compose_config(["out=null", *overrides], config_dir)
    refuse_unused(composed, overrides)
    config = resolve(composed)
    given = {"train": train, "dev": dev, "test": test}
    return execute(config, {part: items for part, items in given.items() if items is not None})


@secrets_removed()
def execute(
    config: dict[str, Any], sources: Mapping[str, Source], job: Job | None = None
) -> Result:
    # Items in memory may be read more than once.
    sources = {k: v if isinstance(v, str | Path) else list(v) for k, v in sources.items()}
    config = with_stated_languages(dict(config), sources, task_of(config).items)
    # These two change no result, and so are not stored with one.
    cache, workers = _cache(config.pop("cache")), _workers(config.pop("workers"), config)

    def train(earlier: Model | None) -> Result:
        stages = cache and cache / f"threads-{config['threads']}"
        with _threads(config["threads"]), caching_in(stages), using_workers(workers):
            return ModelUpdate(config, sources).train(earlier)

    if config["out"] is None:
        return train(None)
    out = Path(str(config["out"])).expanduser()
    if any(path.is_file() for path in (out, *out.parents)):
        raise file_error(out, None, "a file is in the way. Give `out` a folder.")
    store.check_place(out / "model")
    with sole_use_of_checkpoints(config, out):
        return _update(out, config, sources, train, job)


def _update(
    out: Path,
    config: dict[str, Any],
    sources: Mapping[str, Source],
    train: Callable[[Model | None], Result],
    job: Job | None,
) -> Result:
    """Train on top of the model in `out`, and write the result there."""
    earlier = _earlier(out / "model")
    # Training takes no lock, so that reviews need not wait. One that arrives makes it start again.
    for attempt in count(1):
        result = train(earlier)
        with _writing(out):
            if not (earlier and earlier.home and not earlier.home.is_replaced()):
                seen, earlier = earlier, _earlier(out / "model", quiet=True)
                if result.model.concepts and _reviews(seen) != _reviews(earlier):
                    tell(f"The concepts in {out} changed during this run. Training again on that.")
                    if attempt < MAX_ATTEMPTS:
                        continue
                    result = train(earlier)
            ModelUpdate(config, sources).join(result, earlier)
            result.job = job
            _write(result, config, out)
            shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
        break
    return result


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        with store.locked(out / "model"):
            yield
    except OSError as error:
        raise unwritable(out, error, "or change `out`") from error


def _reviews(model: Model | None) -> str | None:
    """Return a fingerprint that changes with every review, and every phrasebook handed out."""
    phrasebooks = model.phrasebooks if model else []
    return repr([(each.decisions, each.reviews) for each in phrasebooks]) if phrasebooks else None


def _cache(setting: object) -> Path | None:
    if setting is True:
        raise DragomanError("cache names a folder, as in cache=stages, or is false.")
    return Path(str(setting)).expanduser() if setting else None


def _threads(threads: object) -> threadpool_limits:
    """Fix BLAS's threads, since it rounds by how it splits a sum, and machines differ in them."""
    if not (type(threads) is int and threads >= 1):
        raise DragomanError(f"threads must be a whole number from 1, not '{threads}'.")
    import_module("scipy.linalg")  # it has a BLAS of its own, and only a loaded one is limited
    return threadpool_limits(threads)


def _workers(setting: object, config: Mapping[str, Any]) -> int:
    """Return how many processes may work at once. It is one unless every plugin can be forked."""
    if setting == "auto":
        # Launchers tell a job its share of the cores through OMP_NUM_THREADS.
        share = os.environ.get("OMP_NUM_THREADS", "")
        setting = min(cpu_count(), (share.isdecimal() and int(share)) or MAX_WORKERS)
    if not (type(setting) is int and setting >= 1):
        raise DragomanError(f"workers must be auto or a whole number from 1, not '{setting}'.")
    classes = [plugin.cls for plugin in plugins_in(config) if plugin.kind in FORKED_KINDS]
    can_fork = all(getattr(cls, "fork_safe", False) for cls in classes)
    return setting if can_fork and config["threads"] == 1 else 1


def _earlier(folder: Path, quiet: bool = False) -> Model | None:
    """Load the model that is about to be replaced. Its reviews, and its other half, carry over."""
    try:
        return load(folder) if (folder / store.MANIFEST).exists() else None
    except DamagedModel as error:
        if not quiet:
            tell(f"Nothing carries over from the earlier model. {error}")
        return None


def _write(result: Result, config: dict[str, Any], out: Path) -> None:
    texts = {
        "config.yaml": as_yaml(config),
        "metrics.json": json.dumps(result.metrics, indent=2, ensure_ascii=False) + "\n",
        "clusters.jsonl": "".join(json.dumps(row) + "\n" for row in result.clusters),
        "report.html": render(result),
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {name: make() for name, make in result.extras.items()}
    # Other outputs go to temporary files first, so a full disk leaves the old files intact.
    with writing_outputs({out / name: content for name, content in files.items()}) as paths:
        result.model.save(out / "model")
    result.files = [out / "model", *paths]
