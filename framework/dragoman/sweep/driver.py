"""A sweep as the process that launches it sees it: what precedes the jobs, and what follows."""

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

from dragoman.errors import DragomanError, unwritable
from dragoman.experiments import TASKS
from dragoman.outputs import make_private, make_private_folder, open_private, write_output
from dragoman.secrets.composing import as_written

_current: ContextVar[Sweep] = ContextVar("sweep")


@dataclass
class Sweep:
    """Launchers send a copy to each worker."""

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

    def conclude(self) -> None:
        if self.folder is None:
            return
        from dragoman.report.page import render
        from dragoman.report.terminal import show
        from dragoman.sweep import present
        from dragoman.sweep.compare import compare
        from dragoman.sweep.receipt import receipts_of

        _protect(self.folder)
        receipts = receipts_of(self.id, self.folder)
        if not (tables := compare(receipts)):
            return
        report = present.report(tables, receipts)
        texts = {"comparison.csv": present.as_csv(tables), "comparison.html": render(report)}
        try:
            report.files = [write_output(self.folder / n, t.encode()) for n, t in texts.items()]
        except OSError as error:
            raise unwritable(self.folder, error, "and run the sweep again") from error
        finally:
            show(report)


@contextmanager
def sweeping() -> Iterator[Sweep]:
    """Around Hydra's main. The jobs that finished are compared, even if others failed."""
    _current.set(sweep := Sweep())
    OmegaConf.register_new_resolver("absolute", sweep.absolute, replace=True)
    try:
        yield sweep
    except Exception:
        sweep.conclude()
        raise
    sweep.conclude()


class Prepare(Callback):
    """Hydra's one way to see the whole sweep's config before any job starts."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        hydra, sweep = config.hydra, _current.get()
        sweep.overrides = as_written(hydra.overrides.task)
        if config.out is not None:
            sweep.folder = Path(hydra.sweep.dir)
            _reserve(sweep.folder, hydra.runtime.choices)
        if hydra.runtime.choices["hydra/sweeper"] == "optuna":
            _aim(hydra.sweeper, config)
        if hydra.runtime.choices["hydra/launcher"] == "ray":
            # The launcher would fill in a size, with which Ray refuses to join a running cluster.
            with open_dict(hydra.launcher):
                hydra.launcher.ray.init.setdefault("object_store_memory", None)


def _reserve(folder: Path, choices: DictConfig) -> None:
    """Create for the owner alone what Hydra and its plugins would create for everyone to read."""
    with suppress(OSError):  # Hydra then meets the same error, which a callback cannot raise
        make_private_folder(folder)
        open_private(folder / "multirun.yaml", "ab").close()
        if str(choices["hydra/launcher"]).startswith("submitit"):
            make_private_folder(folder / ".submitit")
        _protect(folder)


def _protect(folder: Path) -> None:
    for name in "multirun.yaml", "optimization_results.yaml", ".submitit":
        make_private(folder / name)


def _aim(search: DictConfig, config: DictConfig) -> None:
    """Optuna would minimise an accuracy, and would not repeat its trials after being killed."""
    task = TASKS.get(config.get("task"))
    told = any("hydra.sweeper.direction=" in given for given in config.hydra.overrides.hydra)
    if task and task.maximised and not told:
        search.direction = "maximize"
    if search.sampler.get("seed", 0) is None:
        search.sampler.seed = config.seed
