"""The whole path, through the real recogniser, translator and voice."""

import re

import numpy as np
import pytest

import dragoman
from dragoman.corpus.dialogs import DEMO
from dragoman.data import Audio, Hypothesis
from dragoman.registry import build
from dragoman.runtime.turn.pipeline import NO_SPEECH, say
from dragoman.speech.audio import as_wav, is_silent
from dragoman_plugins.recognizers.ctc import Ctc
from dragoman_plugins.recognizers.whisper import Whisper
from dragoman_plugins.synthesizers.piper import Piper
from tests.needs import shared, skip_if_missing
from tests.voices import loaded_piper

pytestmark = pytest.mark.slow  # they need models


@pytest.fixture(scope="module")
def session(german_voice):
    dialogs = DEMO / "dialogs.jsonl"
    test = build("reader", {"name": "jsonl"}).dialogs(dialogs)[:1]
    overrides = ["experiment=speech", "dev_dialogs=1", "nbest=4", "policy=speaker", "k=2"]
    with skip_if_missing():
        result = dragoman.run(overrides, train=dialogs, test=test)
    assert result.metrics["conditions"]["adapted"]["wer"] < 0.3
    voices = result.metrics["synthetic_voices"]
    assert voices["dev"] and not set(voices["dev"]) & set(voices["test"])
    return result.model.using([f"synthesizer.models=[{german_voice}]"]).session()


def test_audio_in_gives_a_transcript_a_translation_and_speech(session, german_voice):
    audio = loaded_piper().speak("Do you have an appointment?", "en")
    result = session.interpret(as_wav(audio), speaker="staff")
    assert result.transcript == "Do you have an appointment?"
    assert result.translation.route == "mt" and "Termin" in result.translation.text
    assert result.problem is None and not session.turns
    spoken = Piper([str(german_voice)]).speak(result.translation.text, "de")
    assert not is_silent(result.speech) and np.array_equal(result.speech.samples, spoken.samples)


def test_the_fallback_recogniser_hears_the_language_that_the_first_lacks(session, monkeypatch):
    monkeypatch.setattr(Whisper, "listen", lambda *_, **__: [Hypothesis("Guten Morgen.", 0.0)])
    monkeypatch.setattr(Whisper, "identify", lambda *_: {})
    audio = loaded_piper().speak("Good morning.", "en")
    assert session.interpret(audio, lang="de").transcript == "Guten Morgen."
    assert session.interpret(audio, lang="en").transcript.startswith("Good morning")


def test_silence_and_bad_input_leave_the_session_going(session):
    silent = session.interpret(Audio(np.zeros(16000, np.float32), 16000))
    assert (silent.transcript, silent.translation.route, silent.speech) == ("", "none", None)
    assert silent.problem == silent.translation.problem == NO_SPEECH
    with pytest.raises(dragoman.DragomanError, match="not audio"):
        session.interpret(b"RIFF nonsense")
    with pytest.raises(dragoman.DragomanError, match="over 180 seconds"):
        session.interpret(Audio(np.zeros(181 * 8000, np.float32), 8000))
    with pytest.raises(dragoman.DragomanError, match="Unknown language 'fr'"):
        session.interpret(b"", lang="fr")
    assert "morning" in session.translate("Guten Morgen", lang="de").text


def fail(*_):
    raise KeyError("of its own")


@pytest.mark.parametrize("step", ["listen", "decode"])
def test_a_recogniser_that_fails_gives_a_problem(session, monkeypatch, step):
    audio = loaded_piper().speak("Good morning.", "en")
    monkeypatch.setattr(Ctc, step, fail)
    result = session.interpret(audio)
    assert (result.transcript, result.translation.text) == ("", None)
    assert "of its own" in result.problem and result.problem == result.translation.problem


@pytest.mark.parametrize(
    ("speak", "problem"),
    [(fail, "of its own"), (lambda *_: Audio(np.zeros(0), 16000), "can pronounce none")],
)
def test_a_voice_that_fails_does_not_cost_the_translation(session, monkeypatch, speak, problem):
    audio = loaded_piper().speak("Do you have an appointment?", "en")
    monkeypatch.setattr(Piper, "speak", speak)
    result = session.interpret(audio)
    assert "Termin" in result.translation.text
    assert result.speech is None and problem in result.problem


@pytest.mark.parametrize(
    ("name", "words"),
    [
        # The unquantised model gives these two spellings ln P of −1.27 and −1.30.
        ("ctc_glues_unknown_words_geese", "wild ge[ea]se fly south over frozen lakes every autumn"),
        ("ctc_then_mt_175_becomes_170", "the dose is one hundred and seventy five mill?igrams"),
        ("ctc_words_from_hiss", ""),
    ],
)
def test_recordings_that_once_went_wrong(session, name, words):
    transcript = session.interpret(shared("cases/audio") / f"{name}.wav").transcript
    assert re.fullmatch(words, " ".join(session.model.lms.lexicon.tokenizer(transcript)))


def test_speech_in_the_other_language_is_not_translated(session):
    audio = loaded_piper().speak("Please do not eat anything before the operation.", "en")
    result = session.interpret(audio, lang="de")
    assert (result.unheard, result.translation.text, result.speech) == (
        "other_language",
        None,
        None,
    )


def test_the_voice_is_given_words_and_drops_no_sign(session, german_voice):
    audio, problem = say(session, "1/2 Tablette", "de")
    words = Piper([str(german_voice)]).speak("eine halbe Tablette", "de")
    assert problem is None and np.array_equal(audio.samples, words.samples)
    audio, problem = say(session, "5 ⊕ 3", "de")
    assert audio is None and "cannot say '⊕'" in problem


def test_a_t5_is_weak(session):
    result = session.translate("The garden is behind the house.", lang="en")
    assert result.text and result.weak
