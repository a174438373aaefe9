"""A second Python process, with its own imports and string hashes, as a user's next run has."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module, util
from multiprocessing import get_context
from operator import attrgetter
from typing import Any
from unittest.mock import patch

from dragoman.registry import registry
from dragoman.stored import Stored

__tracebackhide__ = True


def loadable_tags(cls: type) -> set[str]:
    """Return the tags of the `Stored` classes that a new process with this plugin could load."""
    _, tags = _process_for(cls)
    return tags


def outputs_there(suite: type, cls: type, options: dict[str, Any]) -> Any:
    """Return the suite's `outputs` for a new instance of the plugin, in the second process."""
    process, _ = _process_for(cls)
    return _call(process, _outputs, suite, cls.__module__, cls.__qualname__, options)


def _process_for(cls: type) -> tuple[ProcessPoolExecutor, set[str]]:
    return _start(None if registry().has(cls) else cls.__module__)


@cache
def _start(module: str | None) -> tuple[ProcessPoolExecutor, set[str]]:
    """Start a process that imports `module`, or only the installed plugins if it is None."""
    process = ProcessPoolExecutor(1, get_context("spawn"))
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    with patch.dict(os.environ, PYTHONHASHSEED="2" if os.getenv("PYTHONHASHSEED") == "1" else "1"):
        return process, _call(process, _import, module or __name__, file)


def _call(process: ProcessPoolExecutor, function: Callable[..., Any], *args: object) -> Any:
    try:
        return process.submit(function, *args).result()
    except Exception as error:  # third-party code may raise anything
        raise AssertionError(
            f"It fails in a new process, with {error!r}. Define its classes at the top level of a "
            "module that can be imported on its own."
        ) from error


def _import(module: str, file: str | None) -> set[str]:
    import_module("dragoman.runtime.model")
    registry()
    try:
        import_module(module)
    except ImportError:  # pytest may have imported a test file by its path
        if not ((spec := util.spec_from_file_location(module, file)) and spec.loader):
            raise
        sys.modules[module] = util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[module])
    return set(Stored.classes)


def _outputs(suite: type, module: str, name: str, options: dict[str, Any]) -> Any:
    return suite().outputs(attrgetter(name)(sys.modules[module])(**options), 0)
