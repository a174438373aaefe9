"""`dragoman run`: runs one experiment or a sweep, through Hydra's command line."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep
from hydra.types import RunMode
from omegaconf import DictConfig

from dragoman.config.compose import CONF, clear_errors, compose_config, register_configs, resolve
from dragoman.config.secrets import (
    as_written,
    refuse_literal_overrides,
    secret_variables,
    with_secrets_unresolved,
)
from dragoman.config.unused import refuse_unused
from dragoman.errors import DragomanError
from dragoman.redaction import MASK
from dragoman.secrets.references import variables_in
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


def _check_secrets(overrides: list[str], flags: list[str]) -> dict[str, str]:
    """Refuse what would make Hydra print or save a secret, which it does before any task starts.

    Returns the environment variables to replace, so that `--resolve` shows no secret's value.
    """
    parser = ArgumentParser("dragoman run", add_help=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--config-path", "-cp", type=Path, default=CONF)
    parser.add_argument("--config-name", "-cn", default="config")
    parser.add_argument("--cfg", "-c")  # or -c would be taken for a shortened -cd
    parser.add_argument("--resolve", action="store_true")
    given, _ = parser.parse_known_args(flags)

    # As in Hydra, the primary config may also be among the user's own.
    primary = given.config_path / given.config_name
    if given.config_dir and not primary.with_suffix(".yaml").is_file():
        primary = given.config_dir / given.config_name

    def checked(lines: list[str]) -> dict[str, Any]:
        composed = compose_config(lines, given.config_dir, primary.absolute(), with_hydra=True)
        composed.hydra.launcher = None  # Ray's has options such as `auth.ssh_user`
        with_secrets_unresolved(composed)
        return dict(as_written(composed))

    refuse_literal_overrides(overrides)
    parsed = dict(zip(overrides, OverridesParser.create().parse_overrides(overrides), strict=True))
    swept = {line: each for line, each in parsed.items() if each.is_sweep_override()}
    fixed = [line for line in overrides if line not in swept]
    config = checked(fixed)
    for line, each in swept.items():
        over_own_files = given.config_dir and (given.config_dir / each.key_or_group).is_dir()
        if over_own_files and isinstance(each.value(), ChoiceSweep):
            for file in each.sweep_string_iterator():
                checked([*fixed, f"{line.partition('=')[0]}={file}"])

    variables = secret_variables(config | {each.key_or_group: line for line, each in swept.items()})
    keys = [each.key_or_group for line, each in parsed.items() if variables & {*variables_in(line)}]
    _refuse_secrets_in_folder_names(config["hydra"], keys)
    return dict.fromkeys(variables if given.resolve else (), MASK)


def _refuse_secrets_in_folder_names(settings: dict[str, Any], keys: list[str]) -> None:
    """Raise if Hydra's `settings` name a folder by overrides whose `keys` read a secret."""
    left_out = settings["job"]["config"]["override_dirname"]["exclude_keys"]
    named = [key for key in keys if key not in left_out]
    if named and "override_dirname" in str([settings["run"], settings["sweep"]]):
        raise DragomanError(
            "hydra.job.override_dirname would put a secret in a folder's name. Add "
            f"'hydra.job.config.override_dirname.exclude_keys=[{','.join(named)}]'."
        )


@contextmanager
def _hydra_patched(environment: dict[str, str]) -> Iterator[None]:
    """Set up the process for Hydra 1.3, and restore it after."""
    with (
        # With this variable Hydra raises its errors, and we reword them.
        patch.dict(os.environ, environment, HYDRA_FULL_ERROR="1"),
        # From Python 3.14, argparse checks each help text, and one of Hydra's is not a string.
        patch.object(ArgumentParser, "_check_help", create=True),
    ):
        yield


def main(argv: list[str]) -> None:
    register_configs()
    # Hydra reads sys.argv, and takes overrides only in one unbroken run.
    overrides = [arg for arg in argv if arg[:1] == "~" or ("=" in arg and arg[:1] != "-")]
    flags = [arg for arg in argv if arg not in overrides]
    with clear_errors():
        masked = _check_secrets(overrides, flags)
    with _hydra_patched(masked), sweeping() as sweep:
        sys.argv = ["dragoman run", *overrides, *flags]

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
