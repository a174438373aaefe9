"""Does a request's work in threads, for as long as its caller stays on the line."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Request
from starlette.requests import ClientDisconnect

from dragoman.cancellation import Cancelled, cancelled_by
from dragoman.runtime.session import Session
from dragoman.server.limits import MAX_SPEECH_JOBS, Limits
from dragoman.server.sessions import OpenSession

T = TypeVar("T")

_running: set[asyncio.Task[object]] = set()  # the event loop holds a task only weakly


class Jobs:
    """The places for each kind of work, which all routes share."""

    def __init__(self, limits: Limits) -> None:
        # Each session can have a thread, so that none waits for another's translation.
        self.text = CapacityLimiter(limits.sessions)
        self.listening = CapacityLimiter(MAX_SPEECH_JOBS)
        self.speaking = CapacityLimiter(MAX_SPEECH_JOBS)


class Caller:
    """The other end of one request, whose body must have been read."""

    def __init__(self, request: Request) -> None:
        self._has_hung_up = Event()
        self.listening = asyncio.create_task(self._listen(request))

    async def _listen(self, request: Request) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        self._has_hung_up.set()

    async def run(self, work: Callable[[], T], limiter: CapacityLimiter) -> T:
        """Run `work` in a thread. If the caller hangs up, raise `ClientDisconnect` at once.

        The thread cannot be killed. It stops at its next call of an engine, and keeps its place in
        the limiter until then. So `work` must change nothing that later requests use.
        """

        def cancellable() -> list[T]:
            with suppress(Cancelled), cancelled_by(self._has_hung_up):
                return [work()]
            return []

        task = asyncio.create_task(to_thread.run_sync(cancellable, limiter=limiter))
        _running.add(task)
        task.add_done_callback(_forget)
        await asyncio.wait([task, self.listening], return_when=asyncio.FIRST_COMPLETED)
        if self._has_hung_up.is_set():
            raise ClientDisconnect
        return (await task)[0]


def _forget(task: asyncio.Task[object]) -> None:
    _running.discard(task)
    if not task.cancelled():
        task.exception()  # or asyncio would log its message, which may quote what was said


async def caller_of(request: Request) -> AsyncIterator[Caller]:
    """Read a request's body, and then watch its connection. This is a FastAPI dependency."""
    await request.body()
    caller = Caller(request)
    try:
        yield caller
    finally:
        caller.listening.cancel()


@dataclass
class Call:
    """One request to a session. Its work runs in a thread, after the session's earlier calls."""

    entry: OpenSession
    caller: Caller
    limiter: CapacityLimiter

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[Session]:
        """Give a copy of the session, on which cancelled work may go on beside the next call."""
        async with self.entry.in_turn() as session:
            copy = session.copy()
            yield copy
            self.entry.session = copy  # with whatever it has cached

    async def read(self, work: Callable[[Session], T], limiter: CapacityLimiter | None = None) -> T:
        """Run work that changes nothing. A caller who hangs up cancels it."""
        async with self.reading() as session:
            return await self.caller.run(lambda: work(session), limiter or self.limiter)

    async def change(self, work: Callable[[Session], T]) -> T:
        """Run work that changes the session, to its end."""
        async with self.entry.in_turn() as session:
            return await to_thread.run_sync(work, session, limiter=self.limiter)
