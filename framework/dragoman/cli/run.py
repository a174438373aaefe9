"""`dragoman run`: runs one experiment or a sweep, through Hydra's command line."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from dragoman.config.compose import CONF, clear_errors, register_configs, resolve
from dragoman.config.hydra_secrets import (
    ConcealingLoader,
    MaskingLoader,
    as_written,
    concealed_overrides,
    export,
)
from dragoman.config.unused import refuse_unused
from dragoman.errors import DragomanError
from dragoman.sweep.driver import sweeping


def _run_once(composed: DictConfig) -> float:
    from dragoman.corpus.summary import announcing
    from dragoman.experiments.runner import execute
    from dragoman.report.terminal import show, show_line

    try:
        refuse_unused(composed, as_written(cast(DictConfig, HydraConfig.get().overrides))["task"])
        with announcing(show_line):
            result = execute(resolve(composed), {})
    except DragomanError as error:
        raise SystemExit(error) from None
    show(result)
    return result.score


@contextmanager
def _hydra_patched(flags: list[str]) -> Iterator[None]:
    """Patch the two things in Hydra 1.3 that have no hook, and restore the environment after."""
    resolves = any(len(flag) > len("--r") and "--resolve".startswith(flag) for flag in flags)
    loader = MaskingLoader if resolves else ConcealingLoader
    with (
        patch.dict(os.environ, HYDRA_FULL_ERROR="1"),  # Hydra raises its errors, and we reword them
        patch("hydra._internal.hydra.ConfigLoaderImpl", loader),
        # From Python 3.14, argparse checks each help text, and one of Hydra's is not a string.
        patch.object(ArgumentParser, "_check_help", create=True),
    ):
        yield


def main(argv: list[str]) -> None:
    register_configs()
    # Hydra reads sys.argv, and takes overrides only in one unbroken run.
    overrides = [arg for arg in argv if arg[:1] == "~" or ("=" in arg and arg[:1] != "-")]
    flags = [arg for arg in argv if arg not in overrides]
    with _hydra_patched(flags), sweeping() as sweep:
        sys.argv = ["dragoman run", *concealed_overrides(overrides, export), *flags]

        def task(composed: DictConfig) -> float:
            """Run one job. Return its dev score, so that a sweeper never selects on test data."""
            in_sweep = HydraConfig.get().mode == RunMode.MULTIRUN
            return sweep.job(composed) if in_sweep else _run_once(composed)

        try:
            with clear_errors():
                hydra.main(str(CONF), "config", version_base="1.3")(task)()
        except SystemExit as stop:
            if isinstance(stop.code, DragomanError):
                raise stop.code from None
            raise
