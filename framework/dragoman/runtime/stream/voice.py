"""Speaks a stream's translations sentence by sentence, and gives way to whoever talks."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from threading import RLock

from propcache.api import cached_property
from rapidfuzz import fuzz

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.languages import sentences, words
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.stream.events import Event, InterruptedEvent, SpeechEvent
from dragoman.runtime.turn.pipeline import say
from dragoman.speech.audio import RATE, resampled
from dragoman.speech.echo import MAX_DELAY, EchoDetector

# Whoever speaks within so many seconds of their translation's start had not finished their turn.
GOING_ON = 1.5
MIN_ECHO_AGREEMENT = 85  # percent, between a transcript and a part of what the voice said


@dataclass(eq=False)
class Sentence:
    """One sentence for the voice. It is synthesised when it is first needed."""

    dialog: DialogState
    turn: int | None
    lang: str
    text: str
    start: int = 0  # when it is played, in the microphone's samples
    end: int = 0
    is_repeat: bool = False

    @cached_property
    def spoken(self) -> tuple[Audio | None, str | None]:
        return say(self.dialog, self.text, self.lang)


def in_sentences(dialog: DialogState, turn: int | None, lang: str, text: str) -> list[Sentence]:
    worded = (each for each in sentences(text, lang) if any(map(str.isalnum, each)))
    return [Sentence(dialog, turn, lang, each) for each in worded]


class Voice:
    """Sends speech while nobody talks, and takes it that the client plays it as it comes."""

    def __init__(self, rate: int, emit: Callable[[Event], None]) -> None:
        self._rate, self._emit = rate, emit
        self._lock, self._echo = RLock(), EchoDetector()
        self.now = 0  # the microphone's samples so far, at 16 kHz
        self._open_turns = 0  # that have started, and whose transcript is not yet known
        self._waiting: deque[Sentence] = deque()
        self._sent: list[Sentence] = []  # that may still be audible
        self._cut: list[Sentence] = []  # that the latest interruption kept from being heard
        self._was_cut_early = False

    def add(self, more: list[Sentence]) -> None:
        with self._lock:
            self._waiting.extend(more)

    def backlog(self) -> int:
        """Count the sentences that have not been sent."""
        return len(self._waiting)

    def speak(self) -> None:
        """Send the sentences that wait, until someone talks. One thread at a time may call this."""
        while sentence := self._next():
            audio, problem = sentence.spoken
            with self._lock:
                if self._next() is not sentence:
                    continue
                self._waiting.popleft()
                if audio:
                    self._schedule(sentence, resampled(audio, RATE))
                    audio = Audio(resampled(audio, self._rate), self._rate)
                self._emit(SpeechEvent(sentence.turn, sentence.lang, sentence.text, audio, problem))

    def _next(self) -> Sentence | None:
        with self._lock:
            return self._waiting[0] if self._waiting and not self._open_turns else None

    def _schedule(self, sentence: Sentence, samples: Floats) -> None:
        self._sent = [each for each in self._sent if each.end + MAX_DELAY > self.now]
        sentence.start = max([self.now, *(each.end for each in self._sent)])
        sentence.end = sentence.start + len(samples)
        self._sent.append(sentence)
        self._echo.forget_before(self.now)
        self._echo.add(sentence.start, samples)

    def hush(self) -> None:
        """Forget what is left to say, since the client has stopped playing."""
        with self._lock:
            self._sent, self._cut = [], []
            self._waiting.clear()
            self._echo.cut(self.now)

    def is_echo(self, heard: Floats) -> bool:
        with self._lock:
            return self._echo.is_echo(heard, self.now)

    def turn_started(self) -> str:
        """Stop for a speaker. Give the words that the voice is saying, if it is."""
        with self._lock:
            self._open_turns += 1
            if not (unheard := [each for each in self._sent if each.end > self.now]):
                return ""
            started = [each for each in self._sent if each.start <= self.now]
            first = min(each.start for each in self._sent if each.turn == unheard[0].turn)
            self._was_cut_early = self.now - first < GOING_ON * RATE
            self._cut, self._sent = [*unheard, *self._waiting], []
            self._waiting.clear()
            self._echo.cut(self.now)
            self._emit(InterruptedEvent())
            return " ".join(each.text for each in started)

    def turn_ended(self, target: str | None) -> None:
        """Let the voice go on after a turn into `target`, or after None, a noise that was no turn.

        What was cut off is said again, unless someone meant to interrupt it.
        """
        with self._lock:
            self._open_turns -= 1
            cut, self._cut = self._cut, []
            if not cut:
                return
            if target is None:
                self._echo.forget_level()
                # Only once, or an echo that passes for a person would never let it finish.
                cut = cut[1:] if cut[0].is_repeat else cut
                for sentence in cut[:1]:
                    sentence.is_repeat = True
            if target is None or (self._was_cut_early and cut[0].lang == target):
                self._waiting.extendleft(reversed(cut))


def repeats(transcript: str, spoken: str) -> bool:
    """Tell whether a transcript is only a part of what the voice was saying."""
    heard, said = (" ".join(words(text.lower())) for text in (transcript, spoken))
    is_part = len(heard.split()) >= 2 and len(heard) <= 1.2 * len(said)
    return is_part and fuzz.partial_ratio(heard, said) >= MIN_ECHO_AGREEMENT
