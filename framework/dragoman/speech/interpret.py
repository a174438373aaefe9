"""One utterance, from audio to audio."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError
from dragoman.fusion import Fusion, choose
from dragoman.speech.audio import check_length, is_silent
from dragoman.speech.out_of_domain import admissible
from dragoman.speech.writing import Writing
from dragoman.translation import Translation

if TYPE_CHECKING:
    from dragoman.session import Session

NO_SPEECH = "No speech was recognised. Say it again, closer to the microphone."


@dataclass(frozen=True)
class Interpretation:
    transcript: str
    translation: Translation
    speech: Audio | None  # the translation, spoken
    problem: str | None = None  # why there is no transcript, or why a translation was not spoken


def interpret(session: Session, audio: Audio, speaker: str | None, lang: str) -> Interpretation:
    """Recognise, translate and speak. An engine's failure is a `problem`, and raises nothing."""
    check_length(len(audio.samples) / audio.rate)
    try:
        transcript, problem = transcribe(session, audio, speaker, lang), NO_SPEECH
    except DragomanError as error:
        transcript, problem = "", str(error)
    translation = session.translate(transcript, speaker, lang)
    if not transcript:
        return Interpretation("", replace(translation, problem=problem), None, problem)
    spoken = speak(session, translation.text, session.model.other(lang))
    return Interpretation(transcript, translation, *spoken)


def candidates(recognizer: Any, heard: Any, fusion: Fusion | None) -> list[Hypothesis]:
    """The transcripts to choose from: `listen`'s n-best list, or those of a search with the LM."""
    unfused = heard if isinstance(heard, list) else recognizer.decode(heard, None)
    if not (fusion and unfused):
        return unfused
    found = heard if isinstance(heard, list) else recognizer.decode(heard, fusion)
    return admissible(found, unfused[0], fusion)


def written(text: str | None, writing: Writing | None) -> str:
    """MT expects case, punctuation and digits, which some recognisers do not give."""
    text = text or ""
    bare = (text.islower() or text.isupper()) and not any(mark in text for mark in ".,?!")
    if not bare:
        return text
    return writing.restore(text) if writing else f"{text.capitalize()}."


def transcribe(session: Session, audio: Audio, speaker: str | None, lang: str) -> str:
    """The best transcript under the session's LM, or "" if nobody speaks."""
    check_length(len(audio.samples) / audio.rate)
    if is_silent(audio):
        return ""
    engines, tuned = session.model.engines, session.model.speech
    fusion = session.fusion(tuned.recognition.get(lang), speaker, lang) if tuned else None
    found = engines.first("recognizer", lambda r: candidates(r, r.listen(audio, lang), fusion))
    return written(choose(found, fusion), tuned.writing.get(lang) if tuned else None)


def speak(session: Session, text: str | None, lang: str) -> tuple[Audio | None, str | None]:
    """Speech, or the reason for none. A voice that fails does not cost the user the translation."""
    if not text:
        return None, None
    try:
        audio = session.model.engines.first("synthesizer", lambda s: s.speak(text, lang))
    except DragomanError as error:
        return None, str(error)
    if not len(audio.samples):
        return None, f"The voice for '{lang}' can pronounce none of the translation."
    return audio, None
