"""Stops work whose result nobody waits for, at the next call of an engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """The work was cancelled. Like an interrupt, it passes the handlers of engines' errors."""


@contextmanager
def cancelled_by(event: Event) -> Iterator[None]:
    """Let `stop_if_cancelled` raise inside this block, once the event is set."""
    token = _cancelled.set(event)
    try:
        stop_if_cancelled()
        yield
    finally:
        _cancelled.reset(token)


def stop_if_cancelled() -> None:
    if (event := _cancelled.get()) and event.is_set():
        raise Cancelled
