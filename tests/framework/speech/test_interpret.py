"""The whole path, through the real recogniser, translator and voice."""

import numpy as np
import pytest

import dragoman
from dragoman.corpus import DEMO
from dragoman.data import Audio
from dragoman.registry import build
from dragoman.speech.audio import as_wav


@pytest.fixture(scope="module")
def session():
    for module in ("av", "ctranslate2", "piper", "transformers"):
        pytest.importorskip(module)
    dialogs = DEMO / "dialogs.jsonl"
    test = build("reader", {"name": "jsonl"}).dialogs(dialogs)[:1]
    overrides = ["experiment=speech", "dev_dialogs=1", "nbest=4", "policy=speaker", "k=2"]
    try:
        result = dragoman.run(overrides, train=dialogs, test=test)
    except dragoman.DragomanError as error:
        if "download" not in str(error):
            raise
        pytest.skip(str(error))
    assert result.metrics["conditions"]["adapted"]["wer"] < 0.3
    voices = result.metrics["synthetic_voices"]
    assert voices["dev"] and not set(voices["dev"]) & set(voices["test"])
    return result.model.session()


def test_audio_in_gives_a_transcript_and_a_translation(session):
    audio = build("synthesizer", {"name": "piper"}).speak("Do you have an appointment?", "en")
    result = session.interpret(as_wav(audio), speaker="staff")
    assert result.transcript == "Do you have an appointment?"
    assert result.translation.route == "mt" and "Termin" in result.translation.text
    assert (result.speech is None) != (result.problem is None) and not session.turns


def test_silence_and_bad_input_leave_the_session_going(session):
    silent = session.interpret(Audio(np.zeros(16000, np.float32), 16000))
    assert (silent.transcript, silent.translation.route, silent.speech) == ("", "none", None)
    with pytest.raises(dragoman.DragomanError, match="not audio"):
        session.interpret(b"RIFF nonsense")
    with pytest.raises(dragoman.DragomanError, match="over 30 seconds"):
        session.interpret(Audio(np.zeros(31 * 8000, np.float32), 8000))
    with pytest.raises(dragoman.DragomanError, match="Unknown language 'fr'"):
        session.interpret(b"", lang="fr")
    assert "de to en" in session.translate("Guten Morgen", lang="de").problem
