"""The speech-to-speech cascade for one turn: ASR, MT and synthesis."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError, UnrecognisedSpeech
from dragoman.live.fusion import LMFusion, rescore
from dragoman.runtime.rescoring import rescored
from dragoman.runtime.translation import Translation
from dragoman.speech.audio import check_length, is_silent
from dragoman.speech.itn.questions import with_mark_of, with_question_marks
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.listening import listen_to
from dragoman.speech.out_of_domain import contenders
from dragoman.speech.settings import AsrSettings, SpeechSettings

if TYPE_CHECKING:
    from dragoman.runtime.session import Session

NO_SPEECH = "No speech was recognised. Say it again, closer to the microphone."

Unheard = Literal["no_speech", "unclear", "recognizer"]


@dataclass(frozen=True)
class Interpretation:
    transcript: str
    translation: Translation
    speech: Audio | None  # the translation, spoken
    problem: str | None = None  # why there is no transcript, or why a translation was not spoken
    lm_used: bool = False  # whether the adapted LM had a part in the transcript
    unheard: Unheard | None = None  # the kind of `problem`, if there is no transcript


def interpret(session: Session, audio: Audio, speaker: str | None, lang: str) -> Interpretation:
    """Recognise, translate and speak. An engine's failure is a `problem`, and raises nothing."""
    check_length(len(audio.samples) / audio.rate)
    unheard: Unheard = "no_speech"
    try:
        (transcript, lm_used), problem = transcribe(session, audio, speaker, lang), NO_SPEECH
    except DragomanError as error:
        transcript, lm_used, problem = "", False, str(error)
        unheard = "unclear" if isinstance(error, UnrecognisedSpeech) else "recognizer"
    translation = session.translate(transcript, speaker, lang)
    if not transcript:
        return Interpretation(
            "", replace(translation, problem=problem), None, problem, False, unheard
        )
    spoken = speak(session, translation.text, session.model.other(lang))
    return Interpretation(transcript, translation, *spoken, lm_used)


def candidates(recognizer: Any, heard: Any, fusion: LMFusion | None) -> list[Hypothesis]:
    """List the hypotheses that fusion chooses from, the recogniser's own best first."""
    unfused = heard if isinstance(heard, list) else recognizer.decode(heard, None)
    if not (fusion and unfused):
        return unfused
    found = heard if isinstance(heard, list) else recognizer.decode(heard, fusion)
    return contenders(found, unfused[0], fusion)


def written_form(text: str | None, restorer: TextRestorer | None, lang: str) -> str:
    """Apply inverse text normalisation to raw ASR output, since MT expects written text."""
    text = text or ""
    bare = (text.islower() or text.isupper()) and not any(mark in text for mark in ".,?!")
    if not bare:
        return text
    return with_question_marks(
        restorer.restore(text) if restorer else f"{text.capitalize()}.", lang
    )


def transcribe(session: Session, audio: Audio, speaker: str | None, lang: str) -> tuple[str, bool]:
    """Give the best transcript, or "" if nobody speaks, and whether the LM had a part in it."""
    check_length(len(audio.samples) / audio.rate)
    if is_silent(audio):
        return "", False
    tuned = session.model.speech or SpeechSettings()

    def recognise(recognizer: Any) -> tuple[str, bool]:
        settings = tuned.recognition.get(lang)
        # A corpus's lists may be from the user's own plugin, but are not from one of ours.
        if not (settings or type(recognizer).__module__.startswith("dragoman_plugins.")):
            settings = tuned.lists.get(lang)
        settings = settings or AsrSettings()
        hints = session.hints(speaker, lang) if settings.hints else None
        heard = listen_to(recognizer, audio, lang, hints)
        if isinstance(heard, list):
            ranked = rescored(session, heard, settings, speaker, lang)
            return (with_mark_of(heard[0].text, ranked[0].text) if heard else ""), ranked.lm_used
        fusion = session.fusion(settings.weights, speaker, lang)
        found = candidates(recognizer, heard, fusion)
        best = rescore(found, fusion) or ""
        return with_mark_of(found[0].text if found else "", best), fusion is not None

    text, lm_used = session.model.engines.first("recognizer", recognise, session.context(speaker))
    return written_form(text, tuned.writing.get(lang), lang), lm_used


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
