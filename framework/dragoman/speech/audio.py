"""Audio in any common format, through FFmpeg's libraries."""

from __future__ import annotations

import io
import wave
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.errors import DragomanError, file_error
from dragoman.hub import require

RATE = 16_000
HIGHEST_RATE = 768_000  # a damaged header's rate could make the resampler's filter huge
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
    try:
        pieces = list(_pieces(av, content)) if content else []
    except (av.FFmpegError, IndexError, OSError, ValueError) as error:
        raise DragomanError(
            "This is not audio, or it is damaged. Use WAV, FLAC, MP3, Ogg, WebM or M4A."
        ) from error
    if not pieces:
        raise DragomanError("The audio is empty. Record it again.")
    return Audio(np.concatenate(pieces), RATE)


def _pieces(av: ModuleType, content: bytes) -> Iterator[Floats]:
    options = {"format_whitelist": FORMATS}
    with av.open(io.BytesIO(content), options=options, metadata_errors="ignore") as container:
        frames = _within_limits(container.decode(audio=0))
        # Recordings that were joined may differ, and a resampler takes only one kind of frame.
        for _, alike in groupby(frames, lambda f: (f.rate, f.layout.name, f.format.name)):
            resampler = av.AudioResampler("flt", rate=RATE)
            for frame in chain(alike, [None]):  # None flushes
                for piece in resampler.resample(frame):
                    channels = np.nan_to_num(piece.to_ndarray()).reshape(piece.samples, -1)
                    # FFmpeg's own mix of two channels is 3 dB louder than they are.
                    yield channels.clip(-1, 1).mean(axis=1)


def _within_limits(frames: Iterable[Any]) -> Iterator[Any]:
    """Counts as it goes, since a browser's recording states no duration, and a header may lie."""
    seconds = Fraction()
    for frame in frames:
        if not 0 < frame.rate <= HIGHEST_RATE:
            raise ValueError("the sampling rate is not that of a recording")
        seconds += Fraction(frame.samples, frame.rate)
        check_length(float(seconds))
        yield frame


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
