"""Writes audio in the common file formats."""

from __future__ import annotations

import io
from typing import Literal, NamedTuple

import numpy as np

from dragoman.data import Audio
from dragoman.extras import require
from dragoman.speech.audio import as_wav, resampled
from dragoman.speech.pcm import as_pcm

FileFormat = Literal["wav", "pcm", "mp3", "opus", "aac", "flac"]


class Encoding(NamedTuple):
    media_type: str
    container: str = ""  # FFmpeg's names, where it is needed
    codec: str = ""


FILE_FORMATS: dict[FileFormat, Encoding] = {
    "wav": Encoding("audio/wav"),
    "pcm": Encoding("audio/pcm"),
    "mp3": Encoding("audio/mpeg", "mp3", "libmp3lame"),
    "opus": Encoding("audio/ogg", "ogg", "libopus"),
    "aac": Encoding("audio/aac", "adts", "aac"),
    "flac": Encoding("audio/flac", "flac", "flac"),
}


def encoded(audio: Audio, file_format: FileFormat, rate: int) -> bytes:
    """Give the content of a mono file at this rate. "pcm" is 16-bit samples with no header."""
    if file_format == "wav":
        return as_wav(Audio(resampled(audio, rate), rate))
    pcm = as_pcm(audio, rate)
    if file_format == "pcm":
        return pcm
    av, encoding = require("av", "speech"), FILE_FORMATS[file_format]
    frame = av.AudioFrame.from_ndarray(np.frombuffer(pcm, "<i2")[None], "s16", "mono")
    frame.sample_rate, frame.pts = rate, 0
    with av.open(content := io.BytesIO(), "w", encoding.container) as container:
        stream = container.add_stream(encoding.codec, rate, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])  # None flushes
    return content.getvalue()
