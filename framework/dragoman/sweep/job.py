"""Runs one job of a sweep. It may be on another machine, and so reports through its folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from filelock import FileLock
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from dragoman.cache.keys import Unhashable, digest
from dragoman.config.compose import resolve
from dragoman.config.secrets import as_written
from dragoman.config.unused import refuse_unused
from dragoman.corpus.dialogs import read_parts
from dragoman.corpus.summary import announcing
from dragoman.errors import DragomanError, secrets_removed, with_type
from dragoman.experiments import task_of
from dragoman.experiments.runner import execute
from dragoman.files.fingerprints import fingerprint, named_files
from dragoman.files.outputs import PRIVATE_FILE, make_private
from dragoman.progress import tell
from dragoman.registry import plugins_in
from dragoman.report.sections import Job, number
from dragoman.secrets.references import variables_in
from dragoman.sweep.job_record import COMPARISON, JobRecord

CACHE = ".cache"


def run_job(composed: DictConfig, sweep: str, fixed: Sequence[str]) -> float:
    """Run a job, record it, and return its dev score. All jobs have the overrides in `fixed`."""
    hydra = HydraConfig.get()
    out, root = Path(hydra.runtime.output_dir), Path(hydra.sweep.dir)
    task = as_written(cast(DictConfig, hydra.overrides))["task"]
    settings = (override.partition("=") for override in task)
    overrides = {key.lstrip("+"): value for key, _, value in settings if key != "out"}
    record = JobRecord(sweep, hydra.job.num, os.path.relpath(out, root), overrides)
    given = {override.lower() for override in fixed}  # Hydra respells false as False
    own = (override for override in task if override.lower() not in given)
    name = f"Job {record.number} ({' '.join(own)})".removesuffix(" ()")
    back = Path(os.path.relpath(root / COMPARISON, out)).as_posix()
    job = Job(name, [f"{key}={value}".rstrip("=") for key, value in overrides.items()], quote(back))
    if out.absolute() != root.absolute():  # which may be a folder of the user's own
        make_private(out)  # Hydra has created it
    # A worker may outlive a sweep that was killed. The sweep that resumes then waits for it.
    with FileLock(out / ".job.lock", mode=PRIVATE_FILE):
        try:
            refuse_unused(composed, task)
            config = resolve(composed) | {"out": str(out)}
            if config["cache"] is None:
                config["cache"] = str(root / CACHE)
            record, state = _run_or_reuse(record, config, out, job)
        except Exception as error:
            problem = str(error) if isinstance(error, DragomanError) else with_type(error)
            replace(record, error=problem).write(out)
            if isinstance(error, DragomanError):
                raise DragomanError(f"{name}: {problem}") from None
            raise
        record.write(out)
    tell(f"{name} {state}. Dev score: {number(record.dev, 4)}.")
    return record.dev


@secrets_removed()
def _run_or_reuse(
    record: JobRecord, config: dict[str, Any], out: Path, job: Job
) -> tuple[JobRecord, str]:
    """Run the job, unless its folder still holds just what the same job left there."""
    inputs, earlier = _hash_inputs(config), JobRecord.read(out)
    if inputs and earlier and earlier.inputs == inputs and earlier.outputs == fingerprint(out):
        where = {key: getattr(record, key) for key in ("sweep", "number", "folder", "overrides")}
        return replace(earlier, **where), "was done before"
    with announcing(tell):
        result = execute(config, {}, job)
    return replace(
        record,
        inputs=inputs,
        outputs=fingerprint(out),
        title=result.title,
        corpus=result.corpus,
        items=task_of(config).items,
        maximised=task_of(config).maximised,
        dev=result.score,
        estimates=result.estimates(),
    ), "is done"


def _hash_inputs(config: dict[str, Any]) -> str | None:
    """Hash a job's settings, code and data; None if they cannot be hashed.

    The corpus counts as it is read, since a reader may open files that no setting names.
    """
    parts = read_parts(config, {}, task_of(config).items)
    turns = (turn for part in parts.values() for d in part for turn in getattr(d, "turns", ()))
    audio = sorted({getattr(turn.audio, "path", turn.audio) for turn in turns if turn.audio})
    settings = {k: v for k, v in config.items() if k not in ("out", "cache", "workers")}
    files = named_files([settings | {"corpus": None}, audio])
    classes = [plugin.cls for plugin in plugins_in(config)]
    # An option that is only named like a secret, such as `glossary_key`, may change the result.
    secrets = [os.environ.get(variable) for variable in variables_in(settings)]
    try:
        return digest(settings, secrets, classes, parts, files)
    except Unhashable:
        return None
