"""The live sessions. Only the event loop touches the pool, so it needs no lock of its own."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException

from dragoman.server.limits import Limits
from dragoman.server.privacy_filter import PrivacyFilter
from dragoman.session import Session
from dragoman.watch import Serving

T = TypeVar("T")
SWEEP_SECONDS = 10


@dataclass
class Live:
    session: Session
    model_id: str
    number: int  # stands for the session in a log, since its id gives access to it
    used: float
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    privacy: PrivacyFilter = field(init=False)  # whatever comes from the corpus goes through it

    def __post_init__(self) -> None:
        self.privacy = PrivacyFilter(self.session)

    async def run(self, work: Callable[[Session], T], limiter: CapacityLimiter | None = None) -> T:
        """Do `work` in a thread, after the session's earlier calls."""
        async with self.lock:
            try:
                return await to_thread.run_sync(work, self.session, limiter=limiter)
            finally:
                self.used = monotonic()


class Sessions:
    def __init__(self, serving: Callable[[], Serving], limits: Limits) -> None:
        self.serving, self.limits = serving, limits
        self._live: dict[str, Live] = {}
        self._numbers = count(1)

    def create(self) -> str:
        self._expire()
        if len(self._live) >= self.limits.sessions:
            problem = f"The server is full, with {self.limits.sessions} sessions. Try again later."
            raise HTTPException(503, problem, {"Retry-After": "60"})
        key, now = secrets.token_urlsafe(24), self.serving()
        self._live[key] = Live(now.model.session(), now.id, next(self._numbers), monotonic())
        return key

    def by_model(self) -> dict[str, int]:
        self._expire()
        return Counter(live.model_id for live in self._live.values())

    def find(self, key: str) -> Live:
        live = self._live.get(key)
        if live is None or self._is_stale(live):
            raise HTTPException(404, "There is no such session. It may have expired: create one.")
        live.used = monotonic()
        return live

    def delete(self, key: str) -> None:
        self.find(key)
        del self._live[key]

    async def sweep(self) -> None:
        """Forget what was said in expired sessions, even if no request ever comes again."""
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            self._expire()

    def _expire(self) -> None:
        self._live = {key: live for key, live in self._live.items() if not self._is_stale(live)}

    def _is_stale(self, live: Live) -> bool:
        return not live.lock.locked() and monotonic() - live.used > 60 * self.limits.idle_minutes
