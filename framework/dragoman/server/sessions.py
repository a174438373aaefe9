"""The pool of open sessions. Only the event loop touches it, so it needs no lock of its own."""

import asyncio
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from itertools import count, repeat
from time import monotonic

from fastapi import HTTPException

from dragoman.runtime.session import Session
from dragoman.server.limits import Limits
from dragoman.watch import Serving

SWEEP_SECONDS = 10


@dataclass
class OpenSession:
    """A session, with the server's bookkeeping for it."""

    session: Session
    model_id: str
    number: int  # stands for the session in a log, since its id gives access to it
    last_used: float = field(init=False)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    turn_ids: list[str | None] = field(default_factory=list)  # of the session's turns

    def __post_init__(self) -> None:
        self.last_used = monotonic()

    def withdraw(self, turn_id: str) -> None:
        """Take a turn out of the session, if it is there."""
        if turn_id in self.turn_ids:
            self.session.withdraw(self.turn_ids.index(turn_id))
            self.turn_ids.remove(turn_id)

    @asynccontextmanager
    async def in_turn(self) -> AsyncIterator[Session]:
        """Hold the session, after its earlier calls."""
        async with self.lock:
            try:
                yield self.session
            finally:
                self.last_used = monotonic()


class SessionPool:
    def __init__(self, limits: Limits, last: int = 0) -> None:
        """The sessions' numbers go on from `last`."""
        self.limits = limits
        self._open: dict[str, OpenSession] = {}
        self._numbers = count(last + 1)

    def create(self, serving: Serving) -> str:
        return self._add(serving, self._numbers)

    @contextmanager
    def temporary(self, serving: Serving) -> Iterator[Session]:
        """Give a session for one request. It counts towards the limit, and is never logged."""
        key = self._add(serving, repeat(0))
        try:
            yield self._open[key].session
        finally:
            self._open.pop(key, None)

    def _add(self, serving: Serving, numbers: Iterator[int]) -> str:
        self._expire()
        if len(self._open) >= self.limits.sessions:
            problem = f"The server is full, with {self.limits.sessions} sessions. Try again later."
            raise HTTPException(503, problem, {"Retry-After": "60"})
        key = secrets.token_urlsafe(24)
        self._open[key] = OpenSession(serving.model.session(), serving.id, next(numbers))
        return key

    def by_model(self) -> dict[str, int]:
        self._expire()
        return Counter(entry.model_id for entry in self._open.values())

    def find(self, key: str) -> OpenSession:
        entry = self._open.get(key)
        if entry is None or self._is_expired(entry):
            raise HTTPException(404, "There is no such session. It may have expired: create one.")
        entry.last_used = monotonic()
        return entry

    def delete(self, key: str) -> None:
        self.find(key)
        del self._open[key]

    async def sweep(self) -> None:
        """Forget what was said in expired sessions, even if no request ever comes again."""
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            self._expire()

    def _expire(self) -> None:
        self._open = {
            key: entry for key, entry in self._open.items() if not self._is_expired(entry)
        }

    def _is_expired(self, entry: OpenSession) -> bool:
        idle = monotonic() - entry.last_used
        return not entry.lock.locked() and idle > 60 * self.limits.idle_minutes
