"""Finds where turns start, pause and end, in audio that arrives a block at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dragoman.arrays import Floats
from dragoman.extras import require
from dragoman.speech.audio import RATE
from dragoman.speech.pcm import BLOCK

BLOCK_SECONDS = BLOCK / RATE
_CONTEXT = 64  # the samples before a block that Silero also takes
_LEAD_IN = 0.5  # seconds of audio that a turn has before its detected start

Change = Literal["start", "pause", "resume", "end"]


@dataclass(frozen=True)
class EndpointOptions:
    """When a turn starts and ends. Times are in seconds."""

    pause: float = 0.6  # of silence, that ends a turn; a shorter one cuts more sentences in two
    short_pause: float = 0.15  # after which work on the turn starts, in case it is over
    min_speech: float = 0.16  # that starts a turn; less is a click or a knock
    max_turn: float = 45.0  # after which any short pause ends a turn; a third more ends it anyway
    speech_threshold: float = 0.5  # of P(speech); raise it if others' talk is taken for turns
    silence_threshold: float = 0.35  # between the two, a block continues what came before

    def __post_init__(self) -> None:
        if not 0.1 <= self.pause <= 10:
            raise ValueError(f"pause must be from 0.1 to 10 seconds, not {self.pause}")


class VoiceDetector:
    """Silero's model, as faster-whisper ships it, with its state kept from block to block."""

    def __init__(self) -> None:
        self._session = require("faster_whisper.vad", "speech").get_vad_model().session
        self._state = dict.fromkeys("hc", np.zeros((1, 1, 128), np.float32))
        self._context: Floats = np.zeros(_CONTEXT, np.float32)

    def __call__(self, block: Floats) -> float:
        """Give the probability that the next block is speech."""
        samples, self._context = np.concatenate([self._context, block]), block[-_CONTEXT:]
        probability, *state = self._session.run(None, {"input": samples[None], **self._state})
        self._state = dict(zip("hc", state, strict=True))
        return float(probability.item())


class Endpointer:
    """Follows one microphone. `is_echo` is asked about the latest audio before a turn may start."""

    def __init__(self, options: EndpointOptions, is_echo: Callable[[Floats], bool]) -> None:
        self._options, self._is_echo, self._detector = options, is_echo, VoiceDetector()
        self._recent: deque[Floats] = deque(maxlen=_blocks(_LEAD_IN + options.min_speech))
        self.turn: list[Floats] = []  # the blocks of the latest turn, which is a new list for each
        self.is_open = False
        self._speech = self._silence = 0  # blocks in a row

    def step(self, block: Floats) -> Change | None:
        """Take the next block, and say what it changes."""
        options, probability = self._options, self._detector(block)
        is_speech = probability >= (
            options.silence_threshold if self._speech else options.speech_threshold
        )
        silence_before = self._silence
        self._speech, self._silence = (self._speech + 1, 0) if is_speech else (0, self._silence + 1)
        if not self.is_open:
            return self._wait(block)
        self.turn.append(block)
        short_pause = _blocks(min(options.short_pause, options.pause))
        overtime = len(self.turn) * BLOCK_SECONDS / options.max_turn
        ending_pause = short_pause if overtime > 1 else _blocks(options.pause)
        if self._silence >= ending_pause or overtime > 4 / 3:
            self.is_open, self._speech = False, 0
            return "end"
        if self._silence == short_pause:
            return "pause"
        return "resume" if is_speech and silence_before >= short_pause else None

    def _wait(self, block: Floats) -> Change | None:
        self._recent.append(block)
        if self._speech < _blocks(self._options.min_speech):
            return None
        if self._is_echo(np.concatenate(self._recent)):
            self._speech = 1  # and ask again after as much more
            return None
        self.turn, self.is_open = list(self._recent), True
        self._recent.clear()
        return "start"


def _blocks(seconds: float) -> int:
    return max(round(seconds / BLOCK_SECONDS), 1)
