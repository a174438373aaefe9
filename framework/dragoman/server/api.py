"""The session API. A route's docstring is its entry on the OpenAPI page."""

from collections import Counter
from dataclasses import asdict
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request

from dragoman.languages import spoken
from dragoman.languages.tags import require_closest
from dragoman.runtime.session import Session
from dragoman.runtime.turn.machine import translate_back
from dragoman.runtime.turn.pipeline import TurnRun, say
from dragoman.server import schemas
from dragoman.server.caller import Call, Caller, Jobs, caller_of
from dragoman.server.directions import directions
from dragoman.server.models import Models
from dragoman.server.privacy_filter import common_next_words, common_terms
from dragoman.server.recording import Recorder
from dragoman.server.sessions import SessionPool
from dragoman.server.streaming import Streams
from dragoman.server.turn_log import TurnLog
from dragoman.speech.audio import read_audio
from dragoman.watch import Serving

_AUDIO = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_UNWRITTEN: dict[int | str, dict[str, Any]] = {507: {"model": schemas.ErrorResponse}}


def routes(
    models: Models,
    sessions: SessionPool,
    jobs: Jobs,
    log: TurnLog | None,
    proposals: TurnLog | None,
    confirms: bool,
) -> APIRouter:
    limits = sessions.limits
    files = {name: file for name, file in [("log", log), ("proposals", proposals)] if file}
    api = APIRouter(prefix="/api", responses={"4XX": {"model": schemas.ErrorResponse}})
    text_jobs, listening, speaking = jobs.text, jobs.listening, jobs.speaking

    async def find(session: str, caller: Annotated[Caller, Depends(caller_of)]) -> Call:
        return Call(sessions.find(session), caller, text_jobs)

    async def find_model(model: schemas.ModelId = None) -> Serving:
        return models.find(model)

    by_id, chosen = Depends(find), Depends(find_model)
    recorder = Recorder(log, proposals, limits.turns)
    api.add_api_websocket_route(
        "/sessions/{session}/stream", Streams(sessions, recorder, confirms).serve
    )

    @api.get("/models")
    async def listed() -> list[schemas.ListedModel]:
        """List the models, the default first, for a visitor to choose their language from."""
        return [schemas.ListedModel.of(*each) for each in models.by_id().items()]

    @api.get("/model")
    async def about(serving: Serving = chosen) -> schemas.ModelInfo:
        """Describe the model that new sessions get, and the server's limits."""
        return schemas.ModelInfo.of(serving, sessions.by_model(), limits, list(files), confirms)

    @api.get("/directions")
    async def tried(serving: Serving = chosen) -> list[schemas.Direction]:
        """Say what each direction can translate, check and speak. This loads the voices."""
        return await to_thread.run_sync(directions, serving.model, limiter=text_jobs)

    @api.post("/sessions", status_code=201, responses={503: {"model": schemas.ErrorResponse}})
    async def create(serving: Serving = chosen) -> schemas.CreateResponse:
        """Start a dialog, which keeps its model to the end. A full server refuses."""
        return schemas.CreateResponse(id=sessions.create(serving), model=serving.id)

    @api.delete("/sessions/{session}", status_code=204)
    async def delete(session: str) -> None:
        """End a dialog, and forget it."""
        sessions.delete(session)

    @api.post("/sessions/{session}/translate")
    async def translate(body: schemas.TranslateRequest, call: Call = by_id) -> schemas.Translation:
        """Translate a text: by a concept where that is safe, otherwise by MT, or else refuse."""

        def work(session: Session) -> schemas.Translation:
            result = session.translate(body.text, body.speaker, body.lang, body.concepts)
            return schemas.Translation.of(result, result.back if body.back else None)

        return await call.read(work)

    @api.post("/sessions/{session}/phrases")
    async def phrases(body: schemas.PhrasesRequest, call: Call = by_id) -> list[schemas.Suggestion]:
        """Search the approved phrases, or list the approved answers to the last turn."""
        found = await call.read(lambda s: s.phrases(body.text, body.speaker, body.lang))
        return [schemas.Suggestion(**asdict(each)) for each in found]

    @api.post(
        "/sessions/{session}/interpret",
        openapi_extra={"requestBody": {"required": True, "content": _AUDIO}},
    )
    async def interpret(
        request: Request,
        options: Annotated[schemas.InterpretOptions, Query()],
        call: Call = by_id,
    ) -> schemas.InterpretResponse:
        """Transcribe the audio file in the body, translate it, and speak the translation."""
        audio, speaker, run = await request.body(), options.speaker, call.caller.run

        def reply(turn: TurnRun) -> schemas.InterpretResponse:
            result = turn.interpretation()
            back = result.translation.back if options.back else None
            return schemas.InterpretResponse(
                transcript=result.transcript,
                unheard=result.unheard,
                lm_used=result.lm_used,
                rivals=result.rivals,
                translation=schemas.Translation.of(result.translation, back),
                speech=schemas.as_base64_wav(result.speech),
                problem=result.problem,
            )

        # A phase at a time, so that no place among the speech jobs is held during translation.
        limiters: dict[str | None, CapacityLimiter] = {"listening": listening, "speaking": speaking}
        async with call.reading() as session:
            turn = await run(
                lambda: session.start_turn(speaker, options.lang, audio=read_audio(audio)),
                listening,
            )
            for phase, stages in groupby(turn.stages(speak=True), attrgetter("phase")):
                await run(partial(turn.run, list(stages)), limiters.get(phase, text_jobs))
            return await run(partial(reply, turn), text_jobs)

    @api.post("/sessions/{session}/rescore")
    async def rescore(body: schemas.RescoreRequest, call: Call = by_id) -> schemas.RescoreResponse:
        """Rescore your own recogniser's n-best list for the next turn."""
        given = [(each.text, each.score) for each in body.hypotheses]
        found = await call.read(
            lambda s: s.without_rare_words().rescore(given, body.speaker, body.lang)
        )
        ranked = [schemas.Hypothesis(text=each.text, score=each.score) for each in found]
        return schemas.RescoreResponse(
            hypotheses=ranked, lm_used=found.lm_used, rivals=found.rivals
        )

    @api.post("/sessions/{session}/hints")
    async def hints(
        body: schemas.TurnOptions | None = None, call: Call = by_id
    ) -> schemas.HintsResponse:
        """Give hot words and a prompt for your own recogniser to hear the next turn with."""
        speaker, lang = (body.speaker, body.lang) if body else (None, None)
        found = await call.read(lambda session: session.hints(speaker, lang))
        return schemas.HintsResponse(words=found.words, prompt=found.prompt)

    @api.post("/sessions/{session}/back")
    async def back(body: schemas.TranslatedRequest, call: Call = by_id) -> schemas.BackResponse:
        """Translate a translation, which is in `lang`, back for its speaker to read."""
        lang = _language(call.entry.session, body.lang)
        found = await call.read(lambda session: translate_back(session.model, body.text, lang))
        return schemas.BackResponse(back=found)

    @api.post("/sessions/{session}/speak")
    async def speak(body: schemas.TranslatedRequest, call: Call = by_id) -> schemas.SpeakResponse:
        """Synthesise a text in its own language, `lang`."""
        lang = _language(call.entry.session, body.lang)

        def work(session: Session) -> schemas.SpeakResponse:
            audio, problem = say(session, body.text.strip(), lang)
            return schemas.SpeakResponse(speech=schemas.as_base64_wav(audio), problem=problem)

        return await call.read(work, speaking)

    @api.post("/sessions/{session}/spoken")
    async def spoken_form(
        body: schemas.TranslatedRequest, call: Call = by_id
    ) -> schemas.SpokenResponse:
        """Write a text in `lang` as words, for a voice of your own."""
        lang = _language(call.entry.session, body.lang)
        return schemas.SpokenResponse(text=await call.read(lambda _: spoken(body.text, lang)))

    @api.post("/sessions/{session}/observe", responses=_UNWRITTEN)
    async def observe(body: schemas.ObserveRequest, call: Call = by_id) -> schemas.ObserveResponse:
        """Add a finished turn. No other call does, but for a stream."""
        turns = await call.change(lambda _: recorder.observe(call.entry, body))
        return schemas.ObserveResponse(turns=turns)

    @api.delete("/sessions/{session}/turns/{turn}", responses=_UNWRITTEN)
    async def withdraw(
        turn: Annotated[str, Path(pattern=schemas.TURN_ID)], call: Call = by_id
    ) -> schemas.ObserveResponse:
        """Withdraw the turn with this id from the session, the log and the proposals."""

        def work(session: Session) -> schemas.ObserveResponse:
            for file in files.values():
                file.remove(turn)
            call.entry.withdraw(turn)
            return schemas.ObserveResponse(turns=len(session.turns))

        return await call.change(work)

    @api.post("/sessions/{session}/terms")
    async def add_term(body: schemas.TermRequest, call: Call = by_id) -> schemas.TermResponse:
        """Add a term in `lang` to this session's glossary."""

        def work(session: Session) -> schemas.TermResponse:
            if len(session.glossary) >= limits.turns:
                problem = f"A session adds {limits.turns} terms at most. Put them in the glossary."
                raise HTTPException(409, problem)
            session.add_term(body.text, body.translation, body.lang)
            return schemas.TermResponse(terms=len(session.glossary))

        return await call.change(work)

    @api.post("/sessions/{session}/score")
    async def score(body: schemas.TurnRequest, call: Call = by_id) -> list[schemas.TokenScore]:
        """Score a text as the next turn: each of its tokens, and then the end of the turn."""
        scores = await call.read(
            lambda s: s.without_rare_words().score(body.text, body.speaker, body.lang)
        )
        return [schemas.TokenScore(**score._asdict()) for score in scores]

    @api.post("/sessions/{session}/next-words")
    async def next_words(body: schemas.NextWordsRequest, call: Call = by_id) -> dict[str, float]:
        """Predict the words that may follow a prefix in the next turn, the likeliest first."""

        def work(session: Session) -> dict[str, float]:
            words = common_next_words(session, body.prefix, body.speaker, body.lang)
            return dict(Counter(words).most_common(body.top))

        return await call.read(work)

    @api.get("/sessions/{session}/weights")
    async def weights(call: Call = by_id) -> list[schemas.Subdomain]:
        """List the sub-domains' current mixture weights, with their top terms."""
        current, terms = await call.read(lambda s: (s.weights, common_terms(s.model)))
        return [
            schemas.Subdomain(cluster=number, weight=weight, terms=terms[number])
            for number, weight in enumerate(current)
        ]

    return api


def _language(session: Session, lang: str | None) -> str:
    """Match a tag with one of the model's languages, or one that it only translates into."""
    return require_closest(lang or session.model.lang, session.model.pair)
