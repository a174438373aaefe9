"""Voice activity detection, by faster-whisper's Silero model, and the splitting of long turns."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dragoman.arrays import Floats
from dragoman.cancellation import stop_if_cancelled
from dragoman.data import Audio, Hypothesis
from dragoman.errors import UnrecognisedSpeech
from dragoman.extras import require
from dragoman.speech.audio import RATE, is_silent, resampled

__all__ = ["MAX_PIECE", "has_speech", "in_pieces", "joined", "split_at_pauses"]

MAX_PIECE = 30  # seconds, which is all that Whisper hears at a time
_USUAL_PIECE = 20  # seconds; Whisper skips more of a window that is full
_MAX_PAUSE = 2  # seconds, inside a piece
_MIN_SPEECH = 2  # seconds, with the padding; a piece that is shorter may be a cough
_THRESHOLD = 0.4  # of P(speech); below Silero's own 0.5, since missed speech is the worse error


def has_speech(audio: Audio) -> bool:
    """Tell speech from silence and noise, on which recognisers make up words."""
    return not is_silent(audio) and bool(_speech(resampled(audio, RATE), MAX_PIECE))


def split_at_pauses(audio: Audio, seconds: float = _USUAL_PIECE) -> list[tuple[float, Audio]]:
    """Cut audio into pieces of speech of up to `seconds`, each with the time at which it starts."""
    samples, spans = resampled(audio, RATE), list[tuple[int, int]]()
    for start, end in _speech(samples, seconds):
        is_near = spans and start - spans[-1][1] < _MAX_PAUSE * RATE
        if is_near and end - spans[-1][0] <= seconds * RATE:
            start = spans.pop()[0]
        spans.append((start, end))
    return [(start / RATE, Audio(samples[start:end], RATE)) for start, end in spans]


def in_pieces(
    listen: Callable[[Audio], list[Hypothesis]], audio: Audio, seconds: float = _USUAL_PIECE
) -> list[Hypothesis]:
    """Transcribe audio a piece at a time. A piece of speech that gives no words is an error."""
    heard = []
    for start, piece in split_at_pauses(audio, seconds):
        stop_if_cancelled()
        heard.append((start, piece, listen(piece)))
    for start, piece, found in heard:
        length = len(piece.samples) / RATE
        if not found and length >= _MIN_SPEECH and any(found for *_, found in heard):
            raise UnrecognisedSpeech(
                f"The speech from {start:.0f} to {start + length:.0f} seconds could not be "
                "transcribed. Say it again, in shorter turns."
            )
    return joined([found for *_, found in heard])


def joined(lists: Sequence[Sequence[Hypothesis]]) -> list[Hypothesis]:
    """Join the pieces' n-best lists: every piece's first, and then each other one in its place."""
    if not (lists := [found for found in lists if found]):
        return []

    def whole(parts: Sequence[Hypothesis]) -> Hypothesis:
        text = " ".join(part.text for part in parts if part.text)
        return Hypothesis(text, sum(part.score for part in parts))

    best = [found[0] for found in lists]
    others = [
        whole([*best[:n], other, *best[n + 1 :]])
        for n, found in enumerate(lists)
        for other in found[1:]
    ]
    return [whole(best), *sorted(others, key=lambda hypothesis: -hypothesis.score)]


def _speech(samples: Floats, seconds: float) -> list[tuple[int, int]]:
    """Find the stretches of speech, padded, in samples at 16 kHz."""
    vad = require("faster_whisper.vad", "speech")
    found = vad.get_speech_timestamps(
        samples, threshold=_THRESHOLD, min_silence_duration_ms=250, max_speech_duration_s=seconds
    )
    return [(each["start"], each["end"]) for each in found]
