"""Connects a WebSocket to a session's stream."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from dragoman.errors import DragomanError
from dragoman.runtime.stream.events import Event, SettledEvent, SpeechEvent, TranslationEvent
from dragoman.runtime.stream.stream import Stream
from dragoman.server.guard import tell_failure
from dragoman.server.limits import SEND_SECONDS
from dragoman.server.recording import Recorder
from dragoman.server.schemas import ObserveRequest
from dragoman.server.sessions import SessionPool
from dragoman.server.stream_frames import (
    COMMAND,
    Confirm,
    Discard,
    Hush,
    Say,
    StreamQuery,
    as_frame,
)
from dragoman.speech.pcm import as_pcm

MAX_QUEUED_FRAMES = 16  # beyond these the socket is not read, so a fast client has to wait
SPEECH_FRAME_BYTES = 2**16  # under the least that WebSocket clients accept by default
REFUSED, FAILED = 1008, 1011  # RFC 6455's codes for closing


@dataclass
class Streams:
    """The route. A stream that cannot go on gets one "error" frame, and is closed."""

    sessions: SessionPool
    recorder: Recorder
    confirm_weak: bool
    _live: set[str] = field(default_factory=set)  # the sessions that have a stream

    async def serve(self, socket: WebSocket, session: str) -> None:
        await socket.accept()
        code, problem = REFUSED, None
        try:
            await self._hold(socket, session)
        except (WebSocketDisconnect, TimeoutError):
            return
        except HTTPException as error:
            problem = str(error.detail)
        except ValidationError as error:
            problem = _gist(error)
        except DragomanError as error:
            problem = str(error)
        except Exception as error:
            tell_failure(error)
            code, problem = FAILED, "The server failed. The session goes on."
        with suppress(WebSocketDisconnect, RuntimeError, TimeoutError):
            async with asyncio.timeout(SEND_SECONDS):
                if problem:
                    await socket.send_json({"type": "error", "problem": problem})
                await socket.close(code if problem else 1000)

    async def _hold(self, socket: WebSocket, session: str) -> None:
        self.sessions.find(session)
        query = StreamQuery.model_validate(dict(socket.query_params))
        if session in self._live:
            raise DragomanError("This session has a stream already. Close that one first.")
        if len(self._live) >= (most := self.sessions.limits.streams):
            raise DragomanError(f"The server is full, with {most} streams. Try again later.")
        self._live.add(session)
        try:
            await Connection(self, socket, session, query).run()
        finally:
            self._live.discard(session)


class Connection:
    """One socket's two directions."""

    def __init__(self, route: Streams, socket: WebSocket, session: str, query: StreamQuery) -> None:
        self._route, self._socket, self._session, self._query = route, socket, session, query
        self._entry, self._loop = route.sessions.find(session), asyncio.get_running_loop()
        self._frames: asyncio.Queue[bytes | None] = asyncio.Queue(MAX_QUEUED_FRAMES)
        self._threads = CapacityLimiter(2)  # its own, since it waits in one for as long as it lasts

    async def run(self) -> None:
        options = self._query.options(self._route.confirm_weak)
        start = partial(Stream, lambda: self._entry.session, self._pcm(), self._query.rate, options)
        stream = await to_thread.run_sync(start, limiter=self._threads)
        tasks = [asyncio.create_task(each(stream)) for each in (self._receive, self._send)]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            stream.close()
            for task in tasks:
                task.cancel()
            while not self._frames.empty():
                self._frames.get_nowait()
            self._frames.put_nowait(None)

    def _pcm(self) -> Iterator[bytes]:
        """Give the frames to the stream's own thread."""
        while True:
            frame = asyncio.run_coroutine_threadsafe(self._frames.get(), self._loop).result()
            if frame is None:
                return
            yield frame

    async def _receive(self, stream: Stream) -> None:
        has_ended = False
        while True:
            async with asyncio.timeout(60 * self._route.sessions.limits.idle_minutes):
                message = await self._socket.receive()
            if message["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            self._route.sessions.find(self._session)  # it stays in use, unless it was deleted
            if (frame := message.get("bytes")) is not None:
                if has_ended:
                    raise DragomanError("Audio came after 'end'. Open another stream for it.")
                await self._frames.put(frame)
                continue
            command = COMMAND.validate_json(message["text"])
            if isinstance(command, Confirm | Discard | Say | Hush):
                await self._obey(stream, command)
            elif not has_ended:
                has_ended = True
                await self._frames.put(None)

    async def _obey(self, stream: Stream, command: Confirm | Discard | Say | Hush) -> None:
        try:
            if isinstance(command, Confirm):
                stream.confirm(command.turn, command.text)
            elif isinstance(command, Discard):
                stream.discard(command.turn)
            elif isinstance(command, Hush):
                stream.hush()
            else:
                stream.say(command.text, command.lang, command.turn)
        except DragomanError as error:  # such as a second click, which need not end the stream
            await self._put({"type": "refused", "problem": str(error)})

    async def _send(self, stream: Stream) -> None:
        events: Iterator[Event] = iter(stream)
        await self._put({"type": "ready", "rate": self._query.rate})
        while event := await to_thread.run_sync(
            next, events, None, abandon_on_cancel=True, limiter=self._threads
        ):
            back = None
            if isinstance(event, TranslationEvent) and event.waits and self._query.back:
                back = await to_thread.run_sync(
                    getattr, event.result, "back", limiter=self._threads
                )
            frame = as_frame(event, back)
            if isinstance(event, SettledEvent) and self._query.observe:
                frame["id"] = await self._observe(event)
            await self._put(frame)
            if isinstance(event, SpeechEvent) and event.audio:
                pcm = as_pcm(event.audio, self._query.rate)
                for start in range(0, len(pcm), SPEECH_FRAME_BYTES):
                    await self._put(pcm[start : start + SPEECH_FRAME_BYTES])

    async def _observe(self, event: SettledEvent) -> str:
        """Observe a turn, and give the id by which it can be withdrawn."""
        said, turn_id = event.said, secrets.token_urlsafe(16)
        body = ObserveRequest.model_construct(
            text=said.text, speaker=said.speaker, lang=said.lang, translation=said.translation
        )
        body.id = turn_id
        async with self._entry.in_turn():
            observe = self._route.recorder.observe
            await to_thread.run_sync(observe, self._entry, body, limiter=self._threads)
        return turn_id

    async def _put(self, frame: dict[str, Any] | bytes) -> None:
        async with asyncio.timeout(SEND_SECONDS):
            if isinstance(frame, bytes):
                await self._socket.send_bytes(frame)
            else:
                await self._socket.send_json(frame)


def _gist(error: ValidationError) -> str:
    problem = error.errors()[0]
    if not problem["loc"]:
        return 'A text frame must be JSON whose "type" is confirm, discard, say, hush or end.'
    return f"{problem['loc'][-1]!r}: {problem['msg']}."
