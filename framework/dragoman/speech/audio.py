"""Audio in any common format, through FFmpeg's libraries."""

from __future__ import annotations

import io
import wave
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.errors import DragomanError, file_error
from dragoman.hub import require

RATE = 16_000
MOST_SECONDS = 30
MOST_BYTES = 25 * 2**20
# Only plain containers: a playlist would have FFmpeg open other files, or the network.
FORMATS = "wav,w64,aiff,flac,mp3,ogg,matroska,webm,mov,mp4,m4a,aac"
SILENCE = 0.002  # the root mean square of the loudest 30 ms, −54 dB of full scale


def read_audio(source: bytes | str | Path) -> Audio:
    """A file, or its content, as mono at 16 kHz."""
    if isinstance(source, bytes):
        return _decode(source)
    try:
        with Path(source).expanduser().open("rb") as file:
            return _decode(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise file_error(source, None, f"it cannot be read ({error.strerror}).") from error
    except DragomanError as error:
        raise file_error(source, None, str(error)) from error


def _decode(content: bytes) -> Audio:
    av = require("av", "speech")
    if len(content) > MOST_BYTES:
        raise DragomanError(f"The audio is over {MOST_BYTES // 2**20} MiB. Send one utterance.")
    pieces, length = [np.zeros(0, np.float32)], 0
    try:
        with av.open(io.BytesIO(content), options={"format_whitelist": FORMATS}) as container:
            resampler = av.AudioResampler("flt", "mono", RATE)
            for frame in chain(container.decode(audio=0), [None]):  # None flushes
                for piece in resampler.resample(frame):
                    pieces.append(piece.to_ndarray()[0])
                    length += piece.samples
                check_length(length / RATE)
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise DragomanError(
            "This is not audio, or it is damaged. Use WAV, FLAC, MP3, Ogg, WebM or M4A."
        ) from error
    return Audio(np.nan_to_num(np.concatenate(pieces), posinf=1, neginf=-1), RATE)


def check_length(seconds: float) -> None:
    if seconds > MOST_SECONDS:
        raise DragomanError(f"The audio is over {MOST_SECONDS} seconds long. Send one utterance.")


def is_silent(audio: Audio) -> bool:
    """Too short or too quiet to hold a word. Recognisers make words up for such audio."""
    frame = max(audio.rate * 30 // 1000, 1)
    frames = audio.samples[: len(audio.samples) // frame * frame].reshape(-1, frame)
    return len(frames) < 3 or float(frames.std(axis=1).max()) < SILENCE


def resampled(audio: Audio, rate: int) -> Floats:
    ratio = Fraction(rate, audio.rate)
    samples = scipy.signal.resample_poly(audio.samples, *ratio.as_integer_ratio())
    return samples.astype(np.float32)


def as_wav(audio: Audio) -> bytes:
    """16-bit mono."""
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, audio.rate, 0, "NONE", ""))
        file.writeframes((np.clip(audio.samples, -1, 1) * 32767).astype("<i2").tobytes())
    return content.getvalue()
