"""Raw audio as it is streamed: 16-bit, little-endian, mono PCM."""

from __future__ import annotations

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.errors import DragomanError
from dragoman.extras import require
from dragoman.speech.audio import RATE, resampled

__all__ = ["as_pcm"]

RATES = 8000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 88_200, 96_000
BLOCK = 512  # samples at 16 kHz, which is what the voice detector takes at a time


def check_rate(rate: object) -> None:
    if rate not in RATES:
        known = ", ".join(map(str, RATES))
        raise DragomanError(f"The rate must be the microphone's in Hz, one of {known}; not {rate}.")


def as_pcm(audio: Audio, rate: int) -> bytes:
    """Give audio as 16-bit mono PCM at a rate."""
    return (resampled(audio, rate).clip(-1, 1) * 32767).astype("<i2").tobytes()


class BlockReader:
    """Turns frames of any length into blocks of `BLOCK` samples at 16 kHz."""

    def __init__(self, rate: int) -> None:
        check_rate(rate)
        self._rate, self._av = rate, require("av", "speech")
        self._resampler = self._av.AudioResampler("flt", "mono", RATE, frame_size=BLOCK)

    def blocks(self, frame: bytes) -> list[Floats]:
        """Give the blocks that this frame completes."""
        if not isinstance(frame, bytes | bytearray | memoryview):
            raise DragomanError(f"A frame must be bytes of 16-bit PCM, not {type(frame).__name__}.")
        if (size := memoryview(frame).nbytes) % 2:
            raise DragomanError(
                f"A frame of {size} bytes ends in half a sample. Send 16-bit mono PCM, in frames "
                "of an even size."
            )
        if not size:
            return []
        chunk = self._av.AudioFrame.from_ndarray(np.frombuffer(frame, "<i2")[None], "s16", "mono")
        chunk.sample_rate = self._rate
        return [block.to_ndarray()[0].copy() for block in self._resampler.resample(chunk)]
