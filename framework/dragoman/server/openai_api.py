"""OpenAI's routes for models, transcription, chat and speech. Fields not named here are ignored.

A route's docstring is its entry on the OpenAPI page.
"""

import json
import secrets
import time
from functools import partial
from itertools import pairwise
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import BaseModel, Field

from dragoman.cancellation import stop_if_cancelled
from dragoman.errors import DragomanError, unknown
from dragoman.languages import Language, closest, is_in, name_of
from dragoman.languages.identification import language_probabilities
from dragoman.languages.tags import require_closest
from dragoman.runtime.session import Session
from dragoman.runtime.stream.transcriber import Transcriber
from dragoman.runtime.turn.pipeline import say
from dragoman.runtime.turn.results import Translation
from dragoman.server.errors import OPENAI_PREFIX
from dragoman.server.forms import MULTIPART, described, read_fields
from dragoman.server.limits import MAX_CHARACTERS, MAX_TRANSLATED_CHARACTERS
from dragoman.server.models import ServedDirection, pair_of
from dragoman.server.schemas import Name, TranslatedText
from dragoman.server.stateless import CallerOf, Stateless, why_withheld
from dragoman.speech.audio import read_audio
from dragoman.speech.encoding import FILE_FORMATS, FileFormat, encoded

SPEECH_RATE = 24_000  # OpenAI's, which clients assume of raw PCM
# How OpenAI's own models' names start. Many clients send one unless they are told otherwise.
STOCK_MODELS = "whisper", "tts-", "gpt-"


class TranscriptionFields(BaseModel):
    file: bytes
    model: Name = "whisper-1"
    language: Name | None = Field(None, description="By default, either of the model's.")
    response_format: Literal["json", "text", "verbose_json"] = "json"
    stream: bool = False


class ContentPart(BaseModel):
    type: Literal["text", "refusal"]
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return " ".join(part.text for part in self.content).strip()
        return (self.content or "").strip()


class ChatRequest(BaseModel):
    model: Name = Field(description="A direction from `/v1/models`.")
    messages: list[Message]
    stream: bool | None = False


class SpeechRequest(BaseModel):
    model: Name = "tts-1"
    input: TranslatedText
    response_format: FileFormat = "mp3"
    speed: float = Field(1, ge=1, le=1, description="The voices have one speed.")
    stream_format: Literal["audio"] = "audio"


def routes(server: Stateless) -> APIRouter:
    api, started = APIRouter(prefix=OPENAI_PREFIX, tags=["As OpenAI"]), int(time.time())

    def direction_of(name: str) -> ServedDirection:
        if name not in (directions := server.models.directions()):
            raise HTTPException(404, str(unknown("model", name, directions)))
        return directions[name]

    @api.get("/models")
    async def models() -> dict[str, Any]:
        """List each direction as a model, such as `en-de`."""
        return {"object": "list", "data": [await model(n) for n in server.models.directions()]}

    @api.get("/models/{name}")
    async def model(name: str) -> dict[str, Any]:
        """Describe one direction."""
        direction_of(name)
        return {"id": name, "object": "model", "created": started, "owned_by": "dragoman"}

    @api.post("/audio/transcriptions", openapi_extra=described(TranscriptionFields, MULTIPART))
    async def transcribe(request: Request, caller: CallerOf) -> Response:
        """Transcribe by the listening stages. `rivals` differ from the text in a critical word."""
        fields = await read_fields(request, TranscriptionFields)
        if fields.model.startswith(STOCK_MODELS):
            served, lang = server.models.current(), fields.language
            knowing = (each for each in served if lang and closest(lang, each.model.languages))
            serving = next(knowing, served[0])
        else:
            serving = direction_of(fields.model).serving
        known = serving.model.languages
        languages = [lang for lang in pair_of(serving) if lang in known] or known[:1]
        if fields.language:
            languages = [require_closest(fields.language, known)]
        work = partial(_transcription, fields.file, languages)
        found = await server.run(caller, serving, work, server.jobs.listening)
        if fields.stream:
            delta = {"type": "transcript.text.delta", "delta": found["text"]}
            return _events(delta, {"type": "transcript.text.done", "text": found["text"]})
        if fields.response_format == "text":
            return PlainTextResponse(f"{found['text']}\n")
        is_verbose = fields.response_format == "verbose_json"
        return JSONResponse(found if is_verbose else {k: found[k] for k in ("text", "rivals")})

    @api.post("/chat/completions")
    async def chat(body: ChatRequest, caller: CallerOf) -> Response:
        """Translate the last user message. A withheld turn has a `refusal`, and no `content`."""
        direction = direction_of(body.model)
        *earlier, (text, _) = _turns(body.messages, server.sessions.limits.turns)
        work = partial(_translation, earlier, text, direction)
        result = await server.run(caller, direction.serving, work, server.jobs.text)
        refusal = why_withheld(result, direction.lang)
        content, reason = (None, "content_filter") if refusal else (result.text, "stop")
        message = {"role": "assistant", "content": content, "refusal": refusal}
        about = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time())}
        about |= {"model": body.model, "weak": bool(content and result.weak)}

        def reply(kind: str, **choice: Any) -> dict[str, Any]:
            return about | {"object": kind, "choices": [{"index": 0, "logprobs": None, **choice}]}

        if not body.stream:
            return JSONResponse(reply("chat.completion", message=message, finish_reason=reason))
        # The check needs the whole translation, so it comes in one piece.
        chunk = partial(reply, "chat.completion.chunk")
        return _events(
            chunk(delta=message, finish_reason=None), chunk(delta={}, finish_reason=reason)
        )

    @api.post("/audio/speech")
    async def speak(body: SpeechRequest, caller: CallerOf) -> Response:
        """Speak a text in the direction's second language, unless it is clearly in the first."""
        if not (text := body.input.strip()):
            raise DragomanError("'input' has nothing to speak.")
        if body.model.startswith(STOCK_MODELS):
            serving = server.models.find(None)
            work = partial(language_probabilities, text, server.models.languages())
            found = await caller.run(work, server.jobs.text)
            lang = max(found, key=found.__getitem__, default=serving.model.lang)
            serving = next((s for s in server.models.current() if lang in s.model.pair), serving)
        else:
            direction = direction_of(body.model)
            choose = partial(_language, text, direction.into, direction.lang)
            serving, lang = direction.serving, await caller.run(choose, server.jobs.text)
        speech = partial(_speech, text, lang, body.response_format)
        content = await server.run(caller, serving, speech, server.jobs.speaking)
        return Response(content, media_type=FILE_FORMATS[body.response_format].media_type)

    return api


def _transcription(file: bytes, languages: list[str], session: Session) -> dict[str, Any]:
    """Give the verbose reply. Silence is an empty text, but speech that is lost is an error."""
    audio = read_audio(file)
    transcriber = Transcriber({lang: lang for lang in languages})
    turn = transcriber.transcribe(session, audio.samples, is_pause=False)
    if turn.unheard not in (None, "no_speech"):
        raise HTTPException(500 if turn.unheard == "recognizer" else 400, turn.problem)
    seconds = len(audio.samples) / audio.rate
    return {
        "task": "transcribe",
        "language": name_of(turn.lang).lower(),
        "duration": seconds,
        "text": turn.text,
        "segments": [{"id": 0, "start": 0, "end": seconds, "text": turn.text}] if turn.text else [],
        "rivals": list(turn.rivals),
    }


def _turns(messages: list[Message], most: int) -> list[tuple[str, str]]:
    """Pair each user message with its translation, which is the assistant's answer, if any.

    Limits give 413, since a client may take 400 for a fault of its settings, and give up.
    """
    spoken = [each for each in messages if each.role in ("user", "assistant")]
    turns = [
        (said.text, after.text if after.role == "assistant" else "")
        for said, after in pairwise([*spoken, Message(role="user")])
        if said.role == "user"
    ]
    if not turns:
        raise DragomanError("'messages' has no user message to translate.")
    if len(turns) > most:
        raise HTTPException(413, f"A dialog holds {most} turns at most. Leave out the earliest.")
    if len(turns[-1][0]) > MAX_CHARACTERS:
        raise HTTPException(413, f"A turn has {MAX_CHARACTERS} characters at most.")
    return turns


def _translation(
    earlier: list[tuple[str, str]], text: str, direction: ServedDirection, session: Session
) -> Translation:
    for said, translation in earlier:
        stop_if_cancelled()
        # One that was refused for its length stays in a client's messages.
        if 0 < len(said) <= MAX_CHARACTERS and len(translation) <= MAX_TRANSLATED_CHARACTERS:
            lang = _language(said, direction.lang, direction.into)
            if lang in session.model.languages:
                session.observe(said, lang, lang, translation or None)
    return session.translate(text, direction.lang, direction.lang)


def _language(text: str, expected: str, other: str) -> str:
    return other if is_in(text, Language.of(other), Language.of(expected)) else expected


def _speech(text: str, lang: str, file_format: FileFormat, session: Session) -> bytes:
    audio, problem = say(session, text, require_closest(lang, session.model.pair))
    if not audio:
        raise DragomanError(problem or "No stage of the pipeline spoke it.")
    return encoded(audio, file_format, SPEECH_RATE)


def _events(*events: dict[str, Any]) -> Response:
    """Reply with server-sent events."""
    lines = [*map(json.dumps, events), "[DONE]"]
    return Response("".join(f"data: {line}\n\n" for line in lines), media_type="text/event-stream")
