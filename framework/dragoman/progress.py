"""Progress bars for long steps. They appear only on a terminal."""

from collections.abc import Collection, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
_bars = Progress(console=console, transient=True)


def track(items: Collection[T], description: str) -> Iterator[T]:
    """Iterate with a bar. Nested calls stack their bars."""
    if not console.is_terminal:
        yield from items
        return
    _bars.start()
    task = _bars.add_task(description, total=len(items))
    try:
        for item in items:
            yield item
            _bars.advance(task)
    finally:
        _bars.remove_task(task)
        if not _bars.tasks:
            _bars.stop()
