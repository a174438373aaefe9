"""An interpreter tunes its own recogniser on the dev turns that have recordings."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import dragoman
from dragoman import hookimpl
from dragoman.data import Audio, Hypothesis
from dragoman.speech.audio import RATE, as_wav
from tests.lists import calls
from tests.third_party import installed

pytest.importorskip("av")

TRAIN, DEV = calls(30, 0), calls(12, 1)
TEXTS = sorted({turn["text"] for dialog in TRAIN + DEV for turn in dialog["turns"]})
OVERRIDES = ["experiment=interpreter", "~translator", "translation_lang=de", "policy=speaker"]
OVERRIDES += ["k=2", "concepts.k=5", "ablation=false", "recognizer=counting", "~rescorer"]


def recording(text):
    """A tone whose length tells the text."""
    return Audio(np.sin(np.arange(RATE // 4 + TEXTS.index(text)) / 5).astype("f4") / 2, RATE)


@dataclass
class Counting:
    """Prefers "pane" to "pain". It hears "tablets" as "tables", unless hints help or harm."""

    hints_help: bool = True
    hinted: bool = False

    def with_hints(self, hints):
        return replace(self, hinted=True)

    def listen(self, audio, lang):
        text = TEXTS[len(audio.samples) - RATE // 4]
        text = text if self.hinted == self.hints_help else text.replace("tablets", "tables")
        texts = dict.fromkeys([text.replace("pain", "pane"), text])
        return [Hypothesis(each, -1.0 - rank) for rank, each in enumerate(texts)]


class Hooks:
    @hookimpl
    def register_recognizer(self, register):
        register("counting", Counting)


@pytest.fixture(autouse=True)
def counting(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    with installed(Hooks()):
        yield


def train(folder, *overrides):
    def part(dialogs, recorded):
        def turn(text, speaker, **_):
            audio = {"audio": str(folder / f"{TEXTS.index(text)}.wav")} if recorded else {}
            return {
                "text": text,
                "speaker": speaker,
                "lang": "en",
                "translation": text[::-1],
            } | audio

        return [{"turns": [turn(**each) for each in dialog["turns"]]} for dialog in dialogs]

    parts = {"train": part(TRAIN, False), "dev": part(DEV, True), "test": part(DEV[:2], False)}
    return dragoman.run([*OVERRIDES, *overrides], **parts).model


@pytest.mark.parametrize("hints_help", [True, False])
def test_rescoring_and_hints_are_each_on_only_where_dev_shows_a_gain(tmp_path, hints_help):
    for number, text in enumerate(TEXTS):
        (tmp_path / f"{number}.wav").write_bytes(as_wav(recording(text)))
    model = train(tmp_path, f"recognizer.hints_help={hints_help}")
    assert model.speech.recognition["en"].hints == hints_help
    for text in "i have back pain", "i take three tablets":
        heard = model.session().interpret(recording(text), "patient")
        assert heard.transcript.lower().rstrip(".") == text and heard.lm_used


def test_missing_recordings_cost_only_that_tuning(tmp_path, capsys):
    model = train(tmp_path)
    assert model.memory and not model.speech.recognition
    assert "was not tuned for 'en'" in capsys.readouterr().err
