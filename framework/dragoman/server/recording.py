"""Adds a finished turn to a session, and to the server's files."""

from contextlib import ExitStack
from dataclasses import dataclass

from fastapi import HTTPException

from dragoman.server.schemas import ObserveRequest
from dragoman.server.sessions import OpenSession
from dragoman.server.turn_log import TurnLog


@dataclass(frozen=True)
class Recorder:
    log: TurnLog | None
    proposals: TurnLog | None
    max_turns: int

    def observe(self, entry: OpenSession, body: ObserveRequest) -> int:
        """Add a turn, unless its id is known, and count the session's turns. Hold its lock."""
        if body.id and body.id in entry.turn_ids:
            return len(entry.session.turns)
        if len(entry.session.turns) >= self.max_turns:
            problem = f"A session holds {self.max_turns} turns at most. Start a new one."
            raise HTTPException(409, problem)
        after = entry.session.copy()
        after.observe(body.text, body.speaker, body.lang, body.translation)
        turn = after.turns[-1]
        with ExitStack() as written:  # to both files, or to neither
            if self.log and not body.restored:
                written.enter_context(self.log.writing(entry.number, turn, body.id))
            if self.proposals and body.feedback and not body.restored:
                more = {"into": after.model.other(str(turn.lang)), **body.feedback.model_dump()}
                written.enter_context(self.proposals.writing(entry.number, turn, body.id, **more))
        entry.session = after
        entry.turn_ids.append(body.id)
        return len(after.turns)
