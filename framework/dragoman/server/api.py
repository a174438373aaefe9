"""The session API. A route's docstring is its entry on the OpenAPI page."""

from collections import Counter
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import APIRouter, Depends, HTTPException, Query, Request

from dragoman.errors import unknown
from dragoman.language_tags import closest
from dragoman.server import schemas
from dragoman.server.limits import SPEECH_JOBS
from dragoman.server.sessions import Live, Sessions
from dragoman.server.turn_log import TurnLog
from dragoman.session import Session
from dragoman.speech import interpret as speech

_AUDIO = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


def routes(sessions: Sessions, log: TurnLog | None) -> APIRouter:
    limits = sessions.limits
    api = APIRouter(prefix="/api", responses={"4XX": {"model": schemas.Refusal}})
    speech_jobs = CapacityLimiter(SPEECH_JOBS)

    async def find(session: str) -> Live:
        return sessions.find(session)

    found = Depends(find)

    @api.get("/model")
    async def about() -> schemas.About:
        """The model that new sessions get, its languages and roles, and the server's limits."""
        return schemas.About.of(sessions.serving(), sessions.by_model(), limits)

    @api.post("/sessions", status_code=201, responses={503: {"model": schemas.Refusal}})
    async def create() -> schemas.Created:
        """Start a dialog, which keeps its model to the end. A full server refuses."""
        key = sessions.create()
        return schemas.Created(id=key, model=sessions.find(key).model_id)

    @api.delete("/sessions/{session}", status_code=204)
    async def delete(session: str) -> None:
        """End a dialog, and forget it."""
        sessions.delete(session)

    @api.post("/sessions/{session}/translate")
    async def translate(asked: schemas.ToTranslate, live: Live = found) -> schemas.Translation:
        """By a concept where that is safe, otherwise by MT, and otherwise not at all."""

        def work(session: Session) -> schemas.Translation:
            result = session.translate(asked.text, asked.speaker, asked.lang, asked.concepts)
            return schemas.Translation.of(live.privacy.translation(result, asked.text))

        return await live.run(work)

    @api.post(
        "/sessions/{session}/interpret",
        openapi_extra={"requestBody": {"required": True, "content": _AUDIO}},
    )
    async def interpret(
        request: Request, who: Annotated[schemas.Who, Query()], live: Live = found
    ) -> schemas.Interpretation:
        """The body is an audio file. Gives its transcript, its translation and speech."""
        audio = await request.body()

        def work(session: Session) -> schemas.Interpretation:
            result = session.interpret(audio, who.speaker, who.lang)
            shown = live.privacy.translation(result.translation, result.transcript)
            return schemas.Interpretation(
                transcript=result.transcript,
                translation=schemas.Translation.of(shown),
                speech=schemas.encoded(result.speech),
                problem=result.problem,
            )

        return await live.run(work, speech_jobs)

    @api.post("/sessions/{session}/speak")
    async def speak(asked: schemas.ToSpeak, live: Live = found) -> schemas.Spoken:
        """Say a text aloud in its own language, `lang`."""
        model = live.session.model
        valid = dict.fromkeys([*model.languages, model.other(model.lang)])
        if not (lang := closest(asked.lang or model.lang, valid)):
            raise unknown("language", str(asked.lang), valid)

        def work(session: Session) -> schemas.Spoken:
            audio, problem = speech.speak(session, asked.text.strip(), lang)
            return schemas.Spoken(speech=schemas.encoded(audio), problem=problem)

        return await live.run(work, speech_jobs)

    @api.post("/sessions/{session}/observe")
    async def observe(asked: schemas.ToObserve, live: Live = found) -> schemas.Observed:
        """Add a finished turn. No other call changes a session."""

        def work(session: Session) -> schemas.Observed:
            if len(session.turns) >= limits.turns:
                problem = f"A session holds {limits.turns} turns at most. Start a new one."
                raise HTTPException(409, problem)
            session.observe(asked.text, asked.speaker, asked.lang, asked.translation)
            if log:
                log.write(live.number, session.turns[-1])
            return schemas.Observed(turns=len(session.turns))

        return await live.run(work)

    @api.post("/sessions/{session}/score")
    async def score(asked: schemas.Said, live: Live = found) -> list[schemas.Token]:
        """Each token of a text as the next turn, and then the end of the turn."""
        scores = await live.run(lambda _: live.privacy.score(asked.text, asked.speaker, asked.lang))
        return [schemas.Token(**score._asdict()) for score in scores]

    @api.post("/sessions/{session}/next-words")
    async def next_words(asked: schemas.ToContinue, live: Live = found) -> dict[str, float]:
        """The probability of what may follow a prefix in the next turn, the likeliest first."""

        def work(session: Session) -> dict[str, float]:
            words = live.privacy.next_words(asked.prefix, asked.speaker, asked.lang)
            return dict(Counter(words).most_common(asked.top))

        return await live.run(work)

    @api.get("/sessions/{session}/weights")
    async def weights(live: Live = found) -> list[schemas.Subdomain]:
        """The sub-domains' weights now, with their top terms."""
        now, terms = await live.run(lambda session: (session.weights, live.privacy.model.terms))
        return [
            schemas.Subdomain(cluster=number, weight=weight, terms=terms[number])
            for number, weight in enumerate(now)
        ]

    return api
