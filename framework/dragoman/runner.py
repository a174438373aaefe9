"""Runs one experiment, and writes what it found."""

import json
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from threadpoolctl import threadpool_limits

from dragoman import store
from dragoman.config import compose_config, resolve
from dragoman.corpus import Source, with_stated_languages
from dragoman.errors import DamagedModel, DragomanError, file_error, unwritable
from dragoman.experiments import task_of
from dragoman.experiments.result import Result
from dragoman.model import Model, load
from dragoman.outputs import writing_outputs
from dragoman.progress import tell
from dragoman.report.page import render
from dragoman.stage_cache import caching_in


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
    config = resolve(compose_config(["out=null", *overrides], config_dir))
    given = {"train": train, "dev": dev, "test": test}
    return execute(config, {part: items for part, items in given.items() if items is not None})


def execute(config: dict[str, Any], sources: Mapping[str, Source]) -> Result:
    config = with_stated_languages(dict(config), sources, task_of(config).items)
    cache = _cache(config.pop("cache"))  # it changes no result, and so is not stored with one
    out = None if config["out"] is None else Path(str(config["out"])).expanduser()
    if out:
        if any(path.is_file() for path in (out, *out.parents)):
            raise file_error(out, None, "a file is in the way. Give `out` a folder.")
        store.check_place(out / "model")
    earlier = _earlier(out / "model") if out else None
    experiment = import_module(f"dragoman.experiments.{config['task']}")
    with _threads(config["threads"]), caching_in(cache and cache / f"threads-{config['threads']}"):
        result: Result = experiment.run(config, sources, earlier)
    if earlier and (joined := result.model.beside(earlier)) is not result.model:
        result.model = joined
        result.notes.append(
            "The model holds both dialog LMs and concepts: this run kept the other."
        )
    if out:
        try:
            _write(result, config, out)
        except OSError as error:
            raise unwritable(out, error, "or change `out`") from error
    return result


def _cache(setting: object) -> Path | None:
    if setting is True:
        raise DragomanError("cache names a folder, as in cache=stages, or is false.")
    return Path(str(setting)).expanduser() if setting else None


def _threads(count: object) -> threadpool_limits:
    """BLAS rounds by how it splits a sum, and launchers and machines differ in their threads."""
    if not (type(count) is int and count >= 1):
        raise DragomanError(f"threads must be a whole number from 1, not '{count}'.")
    import_module("scipy.linalg")  # it has a BLAS of its own, and only a loaded one is limited
    return threadpool_limits(count)


def _earlier(folder: Path) -> Model | None:
    """The model that is about to be replaced. Its reviews, and its other half, carry over."""
    try:
        return load(folder) if (folder / store.MANIFEST).exists() else None
    except DamagedModel as error:
        tell(f"Nothing carries over from the earlier model. {error}")
        return None


def _write(result: Result, config: dict[str, Any], out: Path) -> None:
    texts = {
        "config.yaml": OmegaConf.to_yaml(config),
        "metrics.json": json.dumps(result.metrics, indent=2, ensure_ascii=False) + "\n",
        "clusters.jsonl": "".join(json.dumps(row) + "\n" for row in result.clusters),
        "report.html": render(result),
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {name: make() for name, make in result.extras.items()}
    # The files take their room first, so that a full disk replaces neither them nor the model.
    with writing_outputs({out / name: content for name, content in files.items()}) as paths:
        result.model.save(out / "model")
    result.files = [out / "model", *paths]
