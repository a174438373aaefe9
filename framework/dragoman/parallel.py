"""Spreads independent work over forked processes, with the results of a plain loop.

Processes, since scoring a turn holds the GIL; forked, so that they share the models in memory.
"""

from __future__ import annotations

import io
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

from dragoman.progress import track

__all__ = ["parallel_map"]

T = TypeVar("T")
R = TypeVar("R")

_workers: ContextVar[int] = ContextVar("workers", default=1)
_THREADED_LIBRARIES = {"ctranslate2", "onnxruntime", "torch"}  # their pools do not survive a fork


@contextmanager
def using_workers(count: int) -> Iterator[None]:
    """Let `parallel_map` use this many processes, the present one included."""
    token = _workers.set(count)
    try:
        yield
    finally:
        _workers.reset(token)


def parallel_map(function: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
    """Return `[function(item) for item in items]`, with a progress bar.

    Only the first item is sure to run in this process, so no other's side effects may matter. The
    items of a worker that fails are run again here, and so errors are raised as by a loop.
    """
    count = max(min(_workers.get(), len(items)), 1) if _can_fork() else 1
    shares = [items[start::count] for start in range(count)]
    with using_workers(_workers.get() // count), ExitStack() as stack:
        waits: list[Callable[[], list[R]]] = [list]  # no worker takes the first share
        waits += [stack.enter_context(_forked(function, share)) for share in shares[1:]]
        results = [
            wait() or [function(item) for item in track(share, description)]
            for wait, share in zip(waits, shares, strict=True)
        ]
    return [results[i % count][i // count] for i in range(len(items))]


def _can_fork() -> bool:
    """Windows cannot fork, macOS's libraries crash after it, and a thread may hold a lock."""
    alone = all(t.daemon or t is threading.current_thread() for t in threading.enumerate())
    return sys.platform == "linux" and alone and _THREADED_LIBRARIES.isdisjoint(sys.modules)


@contextmanager
def _forked(function: Callable[[T], R], items: Sequence[T]) -> Iterator[Callable[[], list[R]]]:
    """Start a worker, and yield a call that waits for its results. They are empty if it failed."""
    reading, writing = os.pipe()
    pid = None
    # Python warns of any other thread, even of the progress bars', which a worker never meets.
    with suppress(OSError), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    if pid == 0:
        try:
            os.close(reading)
            sys.stderr = notices = io.StringIO()  # not a terminal, so it gets no bars
            with open(writing, "wb") as pipe:
                pickle.dump(([function(item) for item in items], notices.getvalue()), pipe, 5)
        finally:
            os._exit(0)
    os.close(writing)

    def wait() -> list[R]:
        try:
            results, notices = pickle.load(output)
        except (EOFError, pickle.UnpicklingError):
            return []
        sys.stderr.write(notices)
        return results

    try:
        with open(reading, "rb") as output:
            yield wait
    finally:
        if pid:
            with suppress(ChildProcessError, ProcessLookupError):  # the host ignores SIGCHLD
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
