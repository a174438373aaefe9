"""One utterance, from audio to audio."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError
from dragoman.fusion import Fusion, choose
from dragoman.speech.audio import check_length, is_silent
from dragoman.speech.writing import Writing
from dragoman.translation import Translation

if TYPE_CHECKING:
    from dragoman.session import Session


@dataclass(frozen=True)
class Interpretation:
    transcript: str
    translation: Translation
    speech: Audio | None  # the translation, spoken
    problem: str | None = None  # why a translation was not spoken


def candidates(recognizer: Any, heard: Any, fusion: Fusion | None) -> list[Hypothesis]:
    """What `listen` gave is an n-best list already, or is searched with the LM's help."""
    return heard if isinstance(heard, list) else recognizer.decode(heard, fusion)


def written(text: str | None, writing: Writing | None) -> str:
    """MT expects case, punctuation and digits, which some recognisers do not give."""
    text = text or ""
    bare = (text.islower() or text.isupper()) and not any(mark in text for mark in ".,?!")
    if not bare:
        return text
    return writing.restore(text) if writing else f"{text.capitalize()}."


def transcribe(session: Session, audio: Audio, speaker: str | None, lang: str) -> str:
    check_length(len(audio.samples) / audio.rate)
    if is_silent(audio):
        return ""
    engines, tuned = session.model.engines, session.model.speech
    recognizer, heard = engines.first("recognizer", lambda r: (r, r.listen(audio, lang)))
    fusion = session.fusion(tuned.recognition.get(lang), speaker, lang) if tuned else None
    text = choose(candidates(recognizer, heard, fusion), fusion)
    return written(text, tuned.writing.get(lang) if tuned else None)


def speak(session: Session, text: str | None, lang: str) -> tuple[Audio | None, str | None]:
    """Speech, or the reason for none. A missing voice does not cost the user the translation."""
    if not text:
        return None, None
    try:
        return session.model.engines.first("synthesizer", lambda s: s.speak(text, lang)), None
    except DragomanError as error:
        return None, str(error)
