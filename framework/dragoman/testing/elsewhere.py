"""A second Python process, with its own imports and string hashes, as a user's next run has.

Requests and answers are pickled, between these two processes alone.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import traceback
from functools import cache
from importlib import import_module, util
from operator import attrgetter
from typing import Any

from dragoman.registry import registry
from dragoman.stored import Stored
from dragoman.testing.checks import require

__tracebackhide__ = True


class Process:
    """`tags` are those of the classes that opening a model would find there."""

    def __init__(self, module: str | None) -> None:
        hashes = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
        self._child = subprocess.Popen(
            [sys.executable, "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONHASHSEED": hashes, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        atexit.register(self._child.communicate)  # which closes its input, and waits for it
        self.tags: set[str] = self._ask(
            module, module and getattr(sys.modules[module], "__file__", None)
        )

    def outputs(self, suite: type, cls: type, options: dict[str, Any]) -> Any:
        """What one of our suites gets there from a new instance of the plugin."""
        return self._ask(suite, cls.__module__, cls.__qualname__, options)

    def _ask(self, *request: object) -> Any:
        assert self._child.stdin and self._child.stdout
        pickle.dump(request, self._child.stdin)
        self._child.stdin.flush()
        answer, failure = pickle.load(self._child.stdout)
        require(
            not failure,
            "It fails in a new process. Define its classes at the top level of a module that "
            f"can be imported on its own.\n{failure}",
        )
        return answer


_process = cache(Process)


def process_for(cls: type) -> Process:
    """Installed plugins share one. Any other's imports its module, as an entry point would."""
    return _process(None if registry().has(cls) else cls.__module__)


def serve() -> None:
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a plugin prints must not get among the answers
    handle: Any = _start
    while requests.peek(1):
        try:
            answer = pickle.dumps((handle(*pickle.load(requests)), None))
        except Exception:  # third-party code may raise anything
            answer = pickle.dumps((None, traceback.format_exc()))
        answers.write(answer)
        answers.flush()
        handle = _outputs


def _start(module: str | None, file: str | None) -> set[str]:
    import_module("dragoman.model")
    registry()
    try:
        import_module(module or __name__)
    except ImportError:  # pytest may have imported a test file by its path
        if not (module and (spec := util.spec_from_file_location(module, file)) and spec.loader):
            raise
        sys.modules[module] = util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[module])
    return set(Stored.classes)


def _outputs(suite: type, module: str, name: str, options: dict[str, Any]) -> Any:
    return suite().outputs(attrgetter(name)(sys.modules[module])(**options), 0)
