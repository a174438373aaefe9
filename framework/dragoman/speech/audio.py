"""Reading audio in any common format, through FFmpeg's libraries."""

from __future__ import annotations

import io
import math
import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, dropwhile, groupby, takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.data import Audio, Clip
from dragoman.errors import DragomanError, file_error
from dragoman.extras import require

__all__ = ["RATE", "as_wav", "check_length", "is_silent", "read_audio", "resampled"]

RATE = 16_000
_MAX_RATE = 768_000  # a damaged header's rate could make the resampler's filter huge
MAX_SECONDS = 180
MAX_BYTES = 25 * 2**20
# Only plain containers: a playlist would have FFmpeg open other files, or the network.
FORMATS = "wav,w64,aiff,flac,mp3,ogg,matroska,webm,mov,mp4,m4a,aac,nistsphere"
_PRE_ROLL = 0.5  # seconds; after a seek, a lossy codec needs some frames to settle
SILENCE = 0.002  # the root mean square of the loudest 30 ms, −54 dB of full scale


def read_audio(source: bytes | str | Path | Clip) -> Audio:
    """Read a file, its content or a clip as mono at 16 kHz. A clip's file may be any size."""
    if isinstance(source, bytes):
        return _decode_file(source)
    path = source.path if isinstance(source, Clip) else source
    try:
        with Path(path).expanduser().open("rb") as file:
            if isinstance(source, Clip):
                return _decode_clip(file, source)
            return _decode_file(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise file_error(path, None, f"it cannot be read ({error.strerror}).") from error
    except DragomanError as error:
        place = f"{path}, from {source.start:g} s" if isinstance(source, Clip) else path
        raise file_error(place, None, str(error)) from error


def _decode_file(content: bytes) -> Audio:
    if len(content) > MAX_BYTES:
        raise DragomanError(f"The audio is over {MAX_BYTES // 2**20} MiB. Send one utterance.")
    samples = np.zeros(0, np.float32)
    if content:
        with _opened(io.BytesIO(content)) as container:
            samples = _mono(_chunks(_within_limits(container.decode(audio=0))))
    if not len(samples):
        raise DragomanError("The audio is empty. Record it again.")
    return Audio(samples, RATE)


def _decode_clip(file: IO[bytes], clip: Clip) -> Audio:
    with _opened(file) as container:
        stream = container.streams.audio[0]
        zero = float((stream.start_time or 0) * stream.time_base)  # an encoder's delay
        start, end = zero + clip.start, zero + (math.inf if clip.end is None else clip.end)
        if clip.start > _PRE_ROLL:
            container.seek(int(min((start - _PRE_ROLL) / stream.time_base, 2**62)), stream=stream)
        frames = dropwhile(lambda f: _end_of(f) <= start, container.decode(stream))
        if (first := next(frames, None)) is None:
            raise DragomanError("The recording is over by then. Check the turn's times.")
        rest = takewhile(lambda f: f.time < end, frames)
        samples = _mono(_chunks(_within_limits(chain([first], rest), slack=1), clip.channel))
    samples = samples[max(round((start - first.time) * RATE), 0) :]
    samples = samples[: round(min((end - start) * RATE, len(samples)))]
    check_length(len(samples) / RATE)
    return Audio(samples, RATE)


def _end_of(frame: Any) -> float:
    if frame.time is None or not frame.rate:
        raise ValueError("the frame has no time")
    return float(frame.time + frame.samples / frame.rate)


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[Any]:
    av = require("av", "speech")
    # Tags need not be UTF-8. PyAV 19 allows for that itself, but does not run on Python 3.11.
    tags = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
    try:
        with av.open(file, "r", options={"format_whitelist": FORMATS}, **tags) as container:
            yield container
    except (av.FFmpegError, IndexError, OSError, ValueError) as error:
        raise DragomanError(
            "This is not audio, or it is damaged. Use WAV, FLAC, MP3, Ogg, WebM or M4A."
        ) from error


def _chunks(frames: Iterable[Any], channel: int | None = None) -> Iterator[Floats]:
    av = require("av", "speech")
    # Recordings that were joined may differ, and a resampler takes only one kind of frame.
    for _, alike in groupby(frames, lambda f: (f.rate, f.layout.name, f.format.name)):
        resampler = av.AudioResampler("flt", rate=RATE)
        for frame in chain(alike, [None]):  # None flushes
            for chunk in resampler.resample(frame):
                channels = np.nan_to_num(chunk.to_ndarray()).reshape(chunk.samples, -1)
                if channel is not None:
                    if channel >= channels.shape[1]:
                        raise DragomanError(f"It has no channel {channel}, counting from 0.")
                    channels = channels[:, [channel]]
                yield channels.clip(-1, 1)


def _mono(chunks: Iterable[Floats]) -> Floats:
    """Mix chunks of [samples, channels] into one channel.

    FFmpeg's own mix of two channels is 3 dB louder than they are. And channels that are in
    antiphase, as from a microphone that is wired the wrong way round, would cancel.
    """
    mixed = [np.zeros(0, np.float32)]
    for _, alike in groupby(chunks, lambda chunk: chunk.shape[1]):
        channels = np.concatenate(list(alike))
        products = channels.T @ channels
        signs = np.where(products[np.argmax(products.diagonal())] < 0, -1, 1).astype(np.float32)
        mixed.append((channels * signs).mean(axis=1))
    return np.concatenate(mixed)


def _within_limits(frames: Iterable[Any], slack: int = 0) -> Iterator[Any]:
    """Check the rate and length frame by frame, since a header may lie or state no duration."""
    seconds = Fraction(-slack)
    for frame in frames:
        if not 0 < frame.rate <= _MAX_RATE:
            raise ValueError("the sampling rate is not that of a recording")
        seconds += Fraction(frame.samples, frame.rate)
        check_length(float(seconds))
        yield frame


def check_length(seconds: float) -> None:
    """Raise a DragomanError for audio that is too long to be one utterance."""
    if seconds > MAX_SECONDS:
        raise DragomanError(f"The audio is over {MAX_SECONDS} seconds long. Send one utterance.")


def is_silent(audio: Audio) -> bool:
    """Tell whether audio is too short or quiet to hold a word. Recognisers hallucinate on it."""
    frame = max(audio.rate * 30 // 1000, 1)
    frames = audio.samples[: len(audio.samples) // frame * frame].reshape(-1, frame)
    return len(frames) < 3 or float(frames.std(axis=1).max()) < SILENCE


def resampled(audio: Audio, rate: int) -> Floats:
    """Return the samples at another rate, as float32."""
    ratio = Fraction(rate, audio.rate)
    samples = scipy.signal.resample_poly(audio.samples, *ratio.as_integer_ratio())
    return samples.astype(np.float32)


def as_wav(audio: Audio) -> bytes:
    """Return the content of a 16-bit mono WAV file."""
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, audio.rate, 0, "NONE", ""))
        file.writeframes((np.clip(audio.samples, -1, 1) * 32767).astype("<i2").tobytes())
    return content.getvalue()
