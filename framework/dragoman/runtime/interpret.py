"""The speech-to-speech cascade for one turn: ASR, MT and synthesis."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError
from dragoman.live.fusion import LMFusion, rescore
from dragoman.runtime.translation import Translation
from dragoman.speech.audio import check_length, is_silent
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.out_of_domain import admissible

if TYPE_CHECKING:
    from dragoman.runtime.session import Session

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


def candidates(recognizer: Any, heard: Any, fusion: LMFusion | None) -> list[Hypothesis]:
    """List the hypotheses to rescore: `listen`'s n-best list, or those of shallow fusion."""
    unfused = heard if isinstance(heard, list) else recognizer.decode(heard, None)
    if not (fusion and unfused):
        return unfused
    found = heard if isinstance(heard, list) else recognizer.decode(heard, fusion)
    kept = admissible(found, unfused[0], fusion)
    if not fusion.weights.external:
        return kept
    # The external LM is evidence from outside the domain, so what it prefers may compete too.
    others = [h for h in found if all(h.text != each.text for each in kept)]
    first, *scores = fusion.external([unfused[0], *others])
    return kept + [h for h, score in zip(others, scores, strict=True) if score > first]


def written_form(text: str | None, restorer: TextRestorer | None) -> str:
    """Apply inverse text normalisation to raw ASR output, since MT expects written text."""
    text = text or ""
    bare = (text.islower() or text.isupper()) and not any(mark in text for mark in ".,?!")
    if not bare:
        return text
    return restorer.restore(text) if restorer else f"{text.capitalize()}."


def transcribe(session: Session, audio: Audio, speaker: str | None, lang: str) -> str:
    """Give the best transcript under the session's LM, or "" if nobody speaks."""
    check_length(len(audio.samples) / audio.rate)
    if is_silent(audio):
        return ""
    engines, tuned = session.model.engines, session.model.speech
    fusion = session.fusion(tuned.recognition.get(lang), speaker, lang) if tuned else None
    found = engines.first(
        "recognizer",
        lambda recognizer: candidates(recognizer, recognizer.listen(audio, lang), fusion),
        session.context(speaker),
    )
    return written_form(rescore(found, fusion), tuned.writing.get(lang) if tuned else None)


def speak(session: Session, text: str | None, lang: str) -> tuple[Audio | None, str | None]:
    """Synthesise a text, or give the reason why not. A voice that fails raises nothing."""
    if not text:
        return None, None
    try:
        audio = session.model.engines.first("synthesizer", lambda s: s.speak(text, lang))
    except DragomanError as error:
        return None, str(error)
    if not len(audio.samples):
        return None, f"The voice for '{lang}' can pronounce none of the translation."
    return audio, None
