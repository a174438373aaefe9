"""The speech-to-speech cascade for one turn: ASR, MT and synthesis."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError, UnrecognisedSpeech
from dragoman.languages import name_of, spoken, words
from dragoman.live.fusion import LMFusion, rescore
from dragoman.registry import has_method
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.machine import OTHER_LANGUAGE
from dragoman.runtime.rescoring import rescored
from dragoman.runtime.translation import Translation
from dragoman.speech.audio import check_length, is_silent
from dragoman.speech.critical_words import keeps, rivals
from dragoman.speech.itn.questions import with_mark_of, with_question_marks
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.listening import listen_to
from dragoman.speech.out_of_domain import contenders
from dragoman.speech.settings import AsrSettings, SpeechSettings

if TYPE_CHECKING:
    from dragoman.runtime.session import Session

# Odds for the other language at which speech is refused. A word or two may sound like any language.
MIN_ODDS, MIN_ODDS_OF_SHORT_ANSWER, SHORT_ANSWER = 9.0, 200.0, 2
NO_SPEECH = "No speech was recognised. Say it again, closer to the microphone."

Unheard = Literal["no_speech", "unclear", "other_language", "recognizer"]


@dataclass(frozen=True)
class Interpretation:
    transcript: str
    translation: Translation
    speech: Audio | None  # the translation, spoken
    problem: str | None = None  # why there is no transcript, or why a translation was not spoken
    lm_used: bool = False  # whether the adapted LM had a part in the transcript
    unheard: Unheard | None = None  # the kind of `problem`, if there is no transcript
    # Transcripts that are nearly as likely, and differ in a critical word. Ask the speaker.
    rivals: list[str] = field(default_factory=list)


class Transcript(NamedTuple):
    text: str = ""  # empty if nobody speaks
    lm_used: bool = False
    rivals: Sequence[str] = ()


class OtherLanguage(UnrecognisedSpeech):
    """The speech is in the pair's other language."""


def interpret(session: Session, audio: Audio, speaker: str | None, lang: str) -> Interpretation:
    """Recognise, translate and speak. An engine's failure is a `problem`, and raises nothing."""
    result = translated(session, recognised(session, audio, speaker, lang), speaker, lang)
    return with_speech(session, result, lang)


def recognised(session: Session, audio: Audio, speaker: str | None, lang: str) -> Interpretation:
    """Give an interpretation that has only its transcript, or the reason why it has none."""
    check_length(len(audio.samples) / audio.rate)
    try:
        heard, problem, unheard = transcribe(session, audio, speaker, lang), NO_SPEECH, "no_speech"
    except DragomanError as error:
        kinds = {OtherLanguage: "other_language", UnrecognisedSpeech: "unclear"}
        unheard = next(
            (kind for cls, kind in kinds.items() if isinstance(error, cls)), "recognizer"
        )
        heard, problem = Transcript(), str(error)
    nothing = Translation(None, "none", problem=problem)
    if not heard.text:
        return Interpretation("", nothing, None, problem, unheard=cast(Unheard, unheard))
    return Interpretation(heard.text, nothing, None, None, heard.lm_used, None, [*heard.rivals])


def translated(
    session: Session, result: Interpretation, speaker: str | None, lang: str
) -> Interpretation:
    """Add the translation of the transcript, if there is one."""
    if not result.transcript:
        return result
    return replace(result, translation=session.translate(result.transcript, speaker, lang))


def with_speech(session: Session, result: Interpretation, lang: str) -> Interpretation:
    """Add the speech of the translation from `lang`, or the reason why it cannot be spoken."""
    speech, problem = speak(session, result.translation.text, session.model.other(lang))
    return replace(result, speech=speech, problem=problem or result.problem)


def candidates(recognizer: Any, heard: Any, fusion: LMFusion | None) -> list[Hypothesis]:
    """List the hypotheses that fusion chooses from, the recogniser's own best first."""
    unfused = heard if isinstance(heard, list) else recognizer.decode(heard, None)
    if not (fusion and unfused):
        return unfused
    found = heard if isinstance(heard, list) else recognizer.decode(heard, fusion)
    return contenders(found, unfused[0], fusion)


def allowed(
    found: list[Hypothesis], fusion: LMFusion | None, settings: AsrSettings, lang: str
) -> list[Hypothesis]:
    """Drop the hypotheses that change a critical word of the first, unless tuning allows that."""
    if settings.changes_critical_words or not (fusion and found):
        return found
    first = fusion.tokenizer(found[0].text)
    return [h for h in found if keeps(first, fusion.tokenizer(h.text), lang)]


def written_form(text: str | None, restorer: TextRestorer | None, lang: str) -> str:
    """Apply inverse text normalisation to raw ASR output, since MT expects written text."""
    text = text or ""
    bare = (text.islower() or text.isupper()) and not any(mark in text for mark in ".,?!")
    if not bare:
        return text
    return with_question_marks(
        restorer.restore(text) if restorer else f"{text.capitalize()}.", lang
    )


def transcribe(session: Session, audio: Audio, speaker: str | None, lang: str) -> Transcript:
    """Give the best transcript. Speech in the pair's other language raises `OtherLanguage`."""
    check_length(len(audio.samples) / audio.rate)
    if is_silent(audio):
        return Transcript()
    tuned = session.model.speech or SpeechSettings()

    def recognise(recognizer: Any) -> Transcript:
        settings = tuned.recognition.get(lang)
        # A corpus's lists may be from the user's own plugin, but are not from one of ours.
        if not (settings or type(recognizer).__module__.startswith("dragoman_plugins.")):
            settings = tuned.lists.get(lang)
        settings = settings or AsrSettings()
        hints = session.hints(speaker, lang) if settings.hints else None
        heard = listen_to(recognizer, audio, lang, hints)
        if isinstance(heard, list):
            ranked = rescored(session, heard, settings, speaker, lang)
            text = with_mark_of(heard[0].text, ranked[0].text) if heard else ""
            return Transcript(text, ranked.lm_used, ranked.rivals)
        fusion = session.without_rare_words().fusion(settings.weights, speaker, lang)
        found = candidates(recognizer, heard, fusion)
        best = rescore(allowed(found, fusion, settings, lang), fusion)
        text = with_mark_of(found[0].text if found else "", best or "")
        if fusion and found:  # the acoustic scores alone would make rivals of misspellings
            scores = fusion.scores(found, fusion.weights).tolist()
            found = [Hypothesis(h.text, score) for h, score in zip(found, scores, strict=True)]
        return Transcript(text, fusion is not None, rivals(text, found, lang))

    try:
        best = session.model.engines.first("recognizer", recognise, session.context(speaker))
    except UnrecognisedSpeech:
        _check_language(session, audio, lang, MIN_ODDS)
        raise
    if best.text:
        is_short = len(words(best.text)) <= SHORT_ANSWER
        _check_language(session, audio, lang, MIN_ODDS_OF_SHORT_ANSWER if is_short else MIN_ODDS)
    restorer = tuned.writing.get(lang)
    text, *others = (written_form(each, restorer, lang) for each in [best.text, *best.rivals])
    return Transcript(text, best.lm_used, others)


def _check_language(session: Session, audio: Audio, lang: str, odds: float) -> None:
    """Ask the first recogniser that can tell whether the speech is in the pair's other language."""
    model, other = session.model, session.model.other(lang)
    for n, recognizer in enumerate(model.engines.of("recognizer")):
        # The fallback is loaded for this only where the other language is spoken too.
        if has_method(recognizer, "identify") and (n == 0 or other in model.languages):
            found = {}
            with suppress(DragomanError), engine_errors("recognizer"):
                found = recognizer.identify(audio, [lang, other])
            if lang in found and found.get(other, 0) > odds * found[lang]:
                raise OtherLanguage(
                    OTHER_LANGUAGE.format(other=name_of(other), stated=name_of(lang))
                )
            return


def speak(session: Session, text: str | None, lang: str) -> tuple[Audio | None, str | None]:
    """Synthesise a text's spoken form, or give the reason why not. It raises nothing."""
    if not text:
        return None, None
    try:
        audio = session.model.engines.first(
            "synthesizer", lambda s: s.speak(spoken(text, lang), lang)
        )
    except DragomanError as error:
        return None, str(error)
    if not len(audio.samples):
        return None, f"The voice for '{lang}' can pronounce none of the translation."
    return audio, None
