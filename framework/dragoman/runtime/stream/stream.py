"""Interprets a microphone: one thread listens, one interprets, and one speaks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, Full, Queue
from threading import Event as Flag
from threading import Lock, Semaphore, Thread
from time import monotonic
from typing import Any, Self

import numpy as np

from dragoman.arrays import Floats
from dragoman.cancellation import Cancelled, cancelled_by, stop_if_cancelled
from dragoman.corpus.validation import normalise_text
from dragoman.data import Audio, Turn
from dragoman.errors import DragomanError
from dragoman.languages.tags import require_closest
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.stream.events import (
    Event,
    PartialEvent,
    SettledEvent,
    TranscriptEvent,
    TranslationEvent,
)
from dragoman.runtime.stream.open_turn import OpenTurn, Prepared
from dragoman.runtime.stream.transcriber import Transcriber
from dragoman.runtime.stream.voice import Sentence, Voice, in_sentences, repeats
from dragoman.runtime.turn.live_turn import LiveTurn
from dragoman.runtime.turn.pipeline import TurnRun, say
from dragoman.speech.audio import RATE
from dragoman.speech.endpointing import BLOCK_SECONDS, Endpointer, EndpointOptions
from dragoman.speech.pcm import BLOCK, BlockReader

MAX_EVENTS = 64  # that nobody has taken; then the work waits
MAX_BACKLOG = 2  # finished turns that are not yet interpreted; then the frames wait
MAX_UNCONFIRMED = 20  # turns; the oldest is then discarded
MAX_UNSPOKEN = 200  # sentences and jobs; `say` then refuses more
_POLL = 0.1  # seconds between a waiting thread's looks at whether the stream is closed


@dataclass(frozen=True)
class StreamOptions(EndpointOptions):
    """How a stream listens. `EndpointOptions` has the rest."""

    lang: str | None = None  # the one language that is spoken; by default, either of the model's
    # Who speaks each language. By default it is whoever last did, or else the language's tag.
    speakers: Mapping[str, str] = field(default_factory=dict)
    confirm_weak: bool = True  # whether a weak translator's output waits for its speaker
    grace: float = 0.0  # seconds that a turn waits for its speaker after the last frame
    caption_every: float = 2.0  # seconds of speech with no pause; a busy machine gives fewer


class Stream:
    """Iterate over it for its events, until the frames end. Any thread may call its methods.

    `dialog` gives the dialog as it is now, and must not change what it has given.
    """

    def __init__(
        self,
        dialog: Callable[[], DialogState],
        frames: Iterable[bytes],
        rate: int,
        options: StreamOptions,
    ) -> None:
        self._dialog, self._options, self._reader = dialog, options, BlockReader(rate)
        self._model = model = dialog().model
        pair = [lang for lang in (model.lang, model.other(model.lang)) if lang in model.languages]
        self._languages = [require_closest(options.lang, model.languages)] if options.lang else pair
        self._speakers = {require_closest(k, model.pair): v for k, v in options.speakers.items()}
        self._events: Queue[Event | BaseException | None] = Queue(MAX_EVENTS)
        self._voice = Voice(rate, self._emit)
        self._endpointer = Endpointer(options, self._voice.is_echo)
        self._interpreting, self._speaking = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._closed, self._backlog = Flag(), Semaphore(MAX_BACKLOG)
        self._unconfirmed: dict[int, tuple[OpenTurn, Prepared]] = {}
        self._answering = Lock()  # so that a confirmed turn is never between waiting and at work
        self._unfinished: set[Future[Any]] = set()
        self._turns, self._last_question = 0, 0.0
        self._pause: int | None = None  # the turn's length at its pause, if it is in one
        self._outdated = Flag()  # of the latest work that was started ahead
        self._latest_work: Future[Any] | None = None
        self._captioned = 0  # the turn's length when work last started
        self._caption_seconds = 0.0  # that the latest caption took
        if not model.engines.has_streamed:
            model.engines.has_streamed = True
            self._submit(self._interpreting, self._load_models)
        Thread(target=self._guarded, args=[self._listen, frames], daemon=True).start()

    def __iter__(self) -> Iterator[Event]:
        with self:
            has_ended = False
            while not self._closed.is_set():
                with self._answering:
                    is_over = has_ended and not (self._unfinished or self._outlasts_frames())
                try:
                    event = self._events.get(not is_over, _POLL)
                except Empty:
                    if is_over:
                        return
                    continue
                if isinstance(event, BaseException):
                    raise event
                if event is None:
                    has_ended = True
                else:
                    yield event

    def _outlasts_frames(self) -> bool:
        """Tell whether a turn's speaker may still answer, though the frames have ended."""
        return bool(self._unconfirmed) and monotonic() < self._last_question + self._options.grace

    def confirm(self, turn: int, text: str | None = None) -> None:
        """Let a turn that waits be spoken. With `text`, such as a rival, translate that instead."""
        with self._answering:
            open_turn, prepared = self._take(turn)
            if text is None:
                self._settle(open_turn, prepared)
            else:
                corrected = open_turn.corrected(normalise_text(text))
                self._submit(self._interpreting, self._deliver, open_turn, corrected)

    def discard(self, turn: int) -> None:
        """Drop a turn that waits. It is not spoken, and does not join the dialog."""
        self._take(turn)

    def say(self, text: str, lang: str, turn: int | None = None) -> None:
        """Speak a text of your own, unchecked, so that the stream knows its echo.

        Its speech events have `turn`. A negative number is never one of the stream's own.
        """
        lang = require_closest(lang, self._model.pair)
        if len(self._unfinished) + self._voice.backlog() > MAX_UNSPOKEN:
            raise DragomanError("Too much waits to be spoken. Say this again once that has come.")
        self._speak(in_sentences(self._dialog(), turn, lang, text))

    def hush(self) -> None:
        """Drop all speech so far, whether it is being played or waits. Stop your player too."""
        self._submit(self._speaking, self._voice.hush)

    def close(self) -> None:
        """Stop all work, and end the events."""
        self._closed.set()
        self._outdated.set()
        for executor in self._interpreting, self._speaking:
            executor.shutdown(wait=False, cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Listening.

    def _listen(self, frames: Iterable[bytes]) -> None:
        turn = None
        for frame in frames:
            for block in self._reader.blocks(frame):
                stop_if_cancelled()
                turn = self._hear(block, turn)
        if turn:
            self._end(turn)
        self._emit(None)

    def _hear(self, block: Floats, turn: OpenTurn | None) -> OpenTurn | None:
        """Take the next block, and give the turn that is then open."""
        self._voice.now += BLOCK
        change = self._endpointer.step(block)
        if not turn:
            return self._start() if change == "start" else None
        if change == "end":
            self._end(turn)
            return None
        if change == "pause":
            self._pause = len(turn.blocks)
            self._work_ahead(turn)
        elif change == "resume":
            self._pause = None
        elif self._pause is None and self._is_caption_due(turn):
            self._work_ahead(turn)
        return turn

    def _start(self) -> OpenTurn:
        self._turns += 1
        self._pause, self._captioned, self._outdated = None, 0, Flag()
        dialog = self._dialog().copy()
        last = {str(turn.lang): turn.speaker for turn in dialog.turns} | self._speakers
        transcriber = Transcriber({lang: last.get(lang) or lang for lang in self._languages})
        blocks, confirms = self._endpointer.turn, self._options.confirm_weak
        said = self._voice.turn_started()
        return OpenTurn(self._turns, dialog, blocks, transcriber, confirms, said)

    def _is_caption_due(self, turn: OpenTurn) -> bool:
        """Captions take a third of the time at most, so that they seldom delay a turn's end."""
        interval = max(self._options.caption_every, 3 * self._caption_seconds)
        is_idle = not self._latest_work or self._latest_work.done()
        return is_idle and (len(turn.blocks) - self._captioned) * BLOCK_SECONDS >= interval

    def _work_ahead(self, turn: OpenTurn) -> None:
        self._outdated.set()
        self._outdated, self._captioned = Flag(), len(turn.blocks)
        work = turn, len(turn.blocks), self._pause is not None, self._outdated
        self._latest_work = self._submit(self._interpreting, self._prepare, *work)

    def _end(self, turn: OpenTurn) -> None:
        if self._pause is None:
            self._outdated.set()
        while not self._backlog.acquire(timeout=_POLL):
            stop_if_cancelled()
        length = self._pause or len(turn.blocks)
        self._latest_work = self._submit(self._interpreting, self._finish, turn, length)

    # Interpreting.

    def _load_models(self) -> None:
        """Load the recognisers and the voices now, so that the first speaker need not wait."""
        dialog, silence = self._dialog().copy(), Audio(np.zeros(RATE, np.float32), RATE)
        for lang in self._languages:
            with suppress(DragomanError):  # a turn that needs it will say why
                TurnRun(dialog, None, lang).context.identify(silence)
            say(dialog, "1", self._model.other(lang))

    def _prepare(self, turn: OpenTurn, length: int, is_pause: bool, outdated: Flag) -> None:
        """Give a caption. At a pause, do all that the turn's end would need."""
        with suppress(Cancelled), cancelled_by(outdated):
            start = monotonic()
            transcript = turn.transcript(length, is_pause)
            self._caption_seconds = monotonic() - start
            if transcript.text and not repeats(transcript.text, turn.voice_said):
                turn.is_captioned = True
                self._emit(PartialEvent(turn.number, transcript.lang, transcript.text))
                if is_pause:
                    turn.prepared(transcript, self._synthesise)

    def _finish(self, turn: OpenTurn, length: int) -> None:
        transcript = turn.transcript(length, True)
        is_noise = not (transcript.text or transcript.unheard)
        if is_noise or repeats(transcript.text, turn.voice_said):
            if turn.is_captioned:
                self._emit(PartialEvent(turn.number, transcript.lang, ""))
            self._voice.turn_ended(None)
        else:
            self._voice.turn_ended(transcript.target)
            self._deliver(turn, transcript)
        self._speak([])
        self._backlog.release()

    def _deliver(self, turn: OpenTurn, transcript: LiveTurn) -> None:
        prepared = turn.prepared(transcript, self._synthesise)
        result, speaker = prepared.result, str(transcript.speaker)
        if prepared.waits:
            self._unconfirmed[turn.number], self._last_question = (turn, prepared), monotonic()
            for oldest in list(self._unconfirmed)[:-MAX_UNCONFIRMED]:
                self._unconfirmed.pop(oldest, None)
        heard = result.transcript, speaker, result.rivals, result.unheard
        self._emit(TranscriptEvent(turn.number, transcript.lang, *heard))
        found = result.translation.text, prepared.waits, result.translation
        self._emit(TranslationEvent(turn.number, transcript.target, *found))
        if result.transcript and not prepared.waits:
            self._settle(turn, prepared)

    def _take(self, turn: int) -> tuple[OpenTurn, Prepared]:
        if not (waiting := self._unconfirmed.pop(turn, None)):
            raise DragomanError(f"Turn {turn} does not wait for its speaker.")
        return waiting

    def _settle(self, turn: OpenTurn, prepared: Prepared) -> None:
        speaker, lang = prepared.turn.speaker, prepared.turn.lang
        said = Turn(prepared.result.transcript, speaker, lang, prepared.translation)
        self._submit(self._speaking, self._emit, SettledEvent(turn.number, said))
        self._speak(prepared.sentences)

    # Speaking.

    def _synthesise(self, sentence: Sentence) -> None:
        self._submit(self._speaking, lambda: sentence.spoken)

    def _speak(self, sentences: list[Sentence]) -> None:
        self._submit(self._speaking, self._voice.add, sentences)
        self._submit(self._speaking, self._voice.speak)

    # Threads.

    def _submit(
        self, executor: ThreadPoolExecutor, work: Callable[..., object], *args: Any
    ) -> Future[Any] | None:
        with suppress(RuntimeError):  # the stream is closed
            future = executor.submit(self._guarded, work, *args)
            self._unfinished.add(future)
            future.add_done_callback(self._unfinished.discard)
            return future
        return None

    def _guarded(self, work: Callable[..., object], *args: Any) -> None:
        """Do work until the stream is closed. An exception goes to whoever takes the events."""
        with suppress(Cancelled), cancelled_by(self._closed):
            try:
                work(*args)
            except Exception as error:
                self._emit(error)

    def _emit(self, event: Event | BaseException | None) -> None:
        while not self._closed.is_set():
            with suppress(Full):
                return self._events.put(event, timeout=_POLL)
        raise Cancelled
