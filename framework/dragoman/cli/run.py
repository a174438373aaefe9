"""`dragoman run`: Hydra's command line, around one experiment or a sweep."""

import os
import sys

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from dragoman.config import CONF, clear_errors, register_configs, resolve
from dragoman.errors import DragomanError
from dragoman.sweep.driver import sweeping


def _run_once(composed: DictConfig) -> float:
    from dragoman.report.terminal import show
    from dragoman.runner import execute

    try:
        result = execute(resolve(composed), {})
    except DragomanError as error:
        raise SystemExit(error) from None
    show(result)
    return result.score


def main(argv: list[str]) -> None:
    register_configs()
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors, and we word them
    # Hydra reads sys.argv, and takes overrides only in one unbroken run.
    overrides = [arg for arg in argv if arg[:1] == "~" or ("=" in arg and arg[:1] != "-")]
    sys.argv = ["dragoman run", *overrides, *(arg for arg in argv if arg not in overrides)]
    with sweeping() as sweep:

        def task(composed: DictConfig) -> float:
            """Returns the dev score, so that a sweeper never selects on test data."""
            in_sweep = HydraConfig.get().mode == RunMode.MULTIRUN
            return sweep.job(composed) if in_sweep else _run_once(composed)

        try:
            with clear_errors():
                hydra.main(str(CONF), "config", version_base="1.3")(task)()
        except SystemExit as stop:
            if isinstance(stop.code, DragomanError):
                raise stop.code from None
            raise
