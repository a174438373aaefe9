"""Calls any recogniser for one turn."""

from __future__ import annotations

from typing import Any

from dragoman.data import Audio, Hints, Hypothesis
from dragoman.registry import has_method
from dragoman.speech.audio import is_silent
from dragoman.speech.segmentation import MAX_PIECE, in_pieces


def listen_to(recognizer: Any, audio: Audio, lang: str, hints: Hints | None = None) -> Any:
    """Give what `listen` does. A long turn is split at pauses, unless it takes long turns."""
    if is_silent(audio):
        return []
    if hints and has_method(recognizer, "with_hints"):
        recognizer = recognizer.with_hints(hints)
    if len(audio.samples) <= MAX_PIECE * audio.rate or getattr(recognizer, "long_form", False):
        return recognizer.listen(audio, lang)

    def listen(piece: Audio) -> list[Hypothesis]:
        heard = recognizer.listen(piece, lang)
        return heard if isinstance(heard, list) else recognizer.decode(heard, None)

    return in_pieces(listen, audio)
