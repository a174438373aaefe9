"""Checks on commands that are shown but not run."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser

from dragoman.cli import COMMANDS
from dragoman.config.compose import compose_config, resolve
from dragoman.errors import DragomanError
from dragoman.registry import build, kind_under

ROOT = Path(__file__).parents[2]
_FLAGS_WITH_VALUES = {"--config-dir", "-cd", "--cfg", "-c", "--package", "-p"}


def check(code, where):
    """Raises SystemExit, which names the place."""
    try:
        for name in re.findall(r"(?<![\w/.-])tests[/.][\w/.-]*\w", code):
            name = re.sub(r"\.[A-Z]+$", "", name)  # a placeholder, as in tests.benchmarks.NAME
            paths = name, name.replace(".", "/"), f"{name.replace('.', '/')}.py"
            if not any((ROOT / path).exists() for path in paths):
                raise DragomanError(f"there is no {name}")
        for command, *arguments in _commands(code):
            if command == "run":
                _compose(arguments)
            elif command not in COMMANDS and re.fullmatch("[a-z]+", command):
                raise DragomanError(f"there is no command '{command}'")
    except DragomanError as error:
        raise SystemExit(f"{where}: {error}") from error


def _commands(code):
    """The arguments of each call of `dragoman`."""
    for line in code.replace("\\\n", " ").splitlines():
        if not re.search(r"dragoman\s", line):
            continue
        words = shlex.shlex(line, posix=True, punctuation_chars=";&|<>")
        words.whitespace_split = True
        calls = [[]]
        for word in words:
            if word and not word.strip(";&|<>"):
                calls.append([])
            else:
                calls[-1].append(word)
        for call in calls:
            starts = [n + 1 for n, word in enumerate(call[:-1]) if Path(word).name == "dragoman"]
            if starts and "install" not in call[: starts[0]]:
                yield call[starts[0] :]


def _compose(arguments):
    flags, overrides, words = {}, [], iter(arguments)
    for word in words:
        if word.startswith("-"):
            flag, _, value = word.partition("=")
            flags[flag] = value or (flag in _FLAGS_WITH_VALUES and next(words, None))
        elif word not in ("…", "..."):
            overrides.append(word)
    sweep = flags.keys() & {"-m", "--multirun"}
    for job in _jobs(overrides) if sweep else [overrides]:
        _build(resolve(compose_config(job, flags.get("--config-dir") or flags.get("-cd"))))


def _jobs(overrides):
    """Enough of a sweep's jobs that each of its values is in one."""
    choices = []
    for override in OverridesParser.create().parse_overrides(overrides):
        key = override.get_key_element()
        if override.is_interval_sweep():
            choices.append([f"{key}={override.value().start}", f"{key}={override.value().end}"])
        elif override.is_sweep_override():
            choices.append([f"{key}={value}" for value in override.sweep_string_iterator()])
        else:
            choices.append([override.input_line])
    for job in range(max(map(len, choices), default=1)):
        yield [values[job % len(values)] for values in choices]


def _build(config, kind=None):
    if kind and "name" in config:
        build(kind, config)
    for key, value in config.items():
        if isinstance(value, Mapping):
            _build(value, kind_under(key, kind))
