"""Prepares a sweep before its jobs start, and compares them when they end."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf, open_dict

from dragoman.config.secrets import as_written
from dragoman.errors import DragomanError, unwritable
from dragoman.files.ledger import write_output
from dragoman.files.outputs import make_private, make_private_folder, open_private
from dragoman.registry import registry

_current: ContextVar[Sweep] = ContextVar("sweep")


@dataclass
class Sweep:
    """One `dragoman run -m`. Launchers send a copy to each worker."""

    id: str = field(default_factory=lambda: uuid4().hex)
    home: Path = field(default_factory=Path.cwd)  # what relative paths mean, on every machine
    folder: Path | None = None  # set only if Hydra does start a sweep
    overrides: list[str] = field(default_factory=list)  # as the user gave them

    def job(self, composed: DictConfig) -> float:
        from dragoman.sweep.job import run_job

        with chdir(self.home):
            return run_job(composed, self.id, self.overrides)

    def absolute(self, out: object) -> str:
        if out is None:
            raise DragomanError("A sweep needs a folder. Set out=DIR.")
        return str(self.home / Path(str(out)).expanduser())

    def compare_jobs(self) -> None:
        if self.folder is None:
            return
        from dragoman.report.page import render
        from dragoman.report.terminal import show
        from dragoman.sweep import present
        from dragoman.sweep.compare import compare
        from dragoman.sweep.job_record import COMPARISON, records_of

        _make_hydra_files_private(self.folder)
        records = records_of(self.id, self.folder)
        if not (tables := compare(records)):
            return
        report = present.report(tables, records)
        texts = {"comparison.csv": present.as_csv(tables), COMPARISON: render(report)}
        try:
            report.files = [write_output(self.folder / n, t.encode()) for n, t in texts.items()]
        except OSError as error:
            raise unwritable(self.folder, error, "and run the sweep again") from error
        finally:
            show(report)


@contextmanager
def sweeping() -> Iterator[Sweep]:
    """Wrap Hydra's main, and then compare the jobs that finished, even if others failed."""
    _current.set(sweep := Sweep())
    OmegaConf.register_new_resolver("absolute", sweep.absolute, replace=True)
    try:
        yield sweep
    except Exception:
        sweep.compare_jobs()
        raise
    sweep.compare_jobs()


class Prepare(Callback):
    """Prepares a sweep's folder and search. Only a callback sees the config before the jobs."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        hydra, sweep = config.hydra, _current.get()
        sweep.overrides = as_written(hydra.overrides.task)
        if config.out is not None:
            sweep.folder = Path(hydra.sweep.dir)
            _create_private(sweep.folder, hydra.runtime.choices)
        if hydra.runtime.choices["hydra/sweeper"] == "optuna":
            _configure_optuna(hydra.sweeper, config)
        if hydra.runtime.choices["hydra/launcher"] == "ray":
            # The launcher would fill in a size, with which Ray refuses to join a running cluster.
            with open_dict(hydra.launcher):
                hydra.launcher.ray.init.setdefault("object_store_memory", None)


def _create_private(folder: Path, choices: DictConfig) -> None:
    """Create for the owner alone what Hydra and its plugins would create for everyone to read."""
    with suppress(OSError):  # Hydra then meets the same error, which a callback cannot raise
        make_private_folder(folder)
        open_private(folder / "multirun.yaml", "ab").close()
        if str(choices["hydra/launcher"]).startswith("submitit"):
            make_private_folder(folder / ".submitit")
        _make_hydra_files_private(folder)


def _make_hydra_files_private(folder: Path) -> None:
    for name in "multirun.yaml", "optimization_results.yaml", ".submitit":
        make_private(folder / name)


def _configure_optuna(search: DictConfig, config: DictConfig) -> None:
    """Set the direction from the experiment, and a seed so that a killed search resumes."""
    task = registry().plugins["experiment"].get(config.get("task"))
    told = any("hydra.sweeper.direction=" in given for given in config.hydra.overrides.hydra)
    if task and getattr(task.cls, "maximised", False) and not told:
        search.direction = "maximize"
    if search.sampler.get("seed", 0) is None:
        search.sampler.seed = config.seed
