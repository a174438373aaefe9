"""Notices and progress bars, on standard error."""

import sys
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, TypeVar

from dragoman.redaction import redacted

__all__ = ["tell", "track"]

T = TypeVar("T")


def tell(message: str) -> None:
    """Print a notice on standard error, with secrets redacted."""
    print(redacted(message), file=sys.stderr)


@cache
def _bars() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True)


def track(items: Collection[T], description: str) -> Iterator[T]:
    """Iterate over `items`, with a progress bar if standard error is a terminal.

    Nested calls stack their bars.
    """
    if not sys.stderr.isatty():
        yield from items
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
