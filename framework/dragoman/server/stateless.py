"""What the routes of other APIs share. They have no session, and nobody can confirm a draft."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from anyio import CapacityLimiter
from fastapi import Depends

from dragoman.languages import name_of
from dragoman.runtime.session import Session
from dragoman.runtime.turn.results import Translation
from dragoman.server.caller import Caller, Jobs, caller_of
from dragoman.server.models import Models
from dragoman.server.sessions import SessionPool
from dragoman.watch import Serving

T = TypeVar("T")
CallerOf = Annotated[Caller, Depends(caller_of)]


@dataclass(frozen=True)
class Stateless:
    models: Models
    sessions: SessionPool
    jobs: Jobs

    async def run(
        self,
        caller: Caller,
        serving: Serving,
        work: Callable[[Session], T],
        limiter: CapacityLimiter,
    ) -> T:
        """Run work on a session that lasts for this request. A caller who hangs up cancels it."""
        with self.sessions.temporary(serving) as session:
            return await caller.run(lambda: work(session), limiter)


def why_withheld(result: Translation, lang: str) -> str | None:
    """Say why a result is not for the listener, in words that quote no draft; or give None.

    A text that a session would pass on as it is, being in the listener's language, is withheld too.
    """
    if result.other_language:
        return f"This seems to be {name_of(result.other_language)}, not {name_of(lang)}."
    if result.text:
        return None
    if kinds := ", ".join(dict.fromkeys(each.kind for each in result.mismatches)):
        return f"The translation failed the check ({kinds}). Say it another way."
    return result.problem or "There is no translation."
