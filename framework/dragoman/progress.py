"""Notices and progress bars, on standard error."""

import sys
from collections.abc import Collection, Iterator
from functools import cache
from time import monotonic
from typing import Any, TypeVar

from dragoman.redaction import redacted

__all__ = ["tell", "track"]

T = TypeVar("T")
LOG_SECONDS = 30  # between two lines of progress, where standard error is no terminal


def tell(message: str) -> None:
    """Print a notice on standard error, with secrets redacted."""
    print(redacted(message), file=sys.stderr)


@cache
def _bars() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True)


def _logged(items: Collection[T], description: str) -> Iterator[T]:
    start = latest = monotonic()
    for done, item in enumerate(items):
        if done and (now := monotonic()) - latest >= LOG_SECONDS:
            latest, minutes = now, (now - start) * (len(items) - done) / done / 60
            tell(f"{description}: {done / len(items):.0%} done, and {minutes:.1f} minutes to go.")
        yield item


def track(items: Collection[T], description: str) -> Iterator[T]:
    """Iterate over `items`, with a progress bar; or in a log, with a line now and then.

    Nested calls stack their bars.
    """
    if not sys.stderr.isatty():
        yield from _logged(items, description)
        return
    bars = _bars()
    bars.start()
    task = bars.add_task(description, total=len(items))
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()
