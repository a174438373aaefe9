from dataclasses import dataclass

import numpy as np
import pytest

from dragoman.data import Audio, Clip, Hypothesis, Turn
from dragoman.evaluation.memoised import MemoisedRecognizer
from dragoman.evaluation.recordings import Recordings
from dragoman.speech.audio import RATE, as_wav

pytest.importorskip("av")


@dataclass
class Pitch:
    def listen(self, audio, lang):
        peak = np.abs(np.fft.rfft(audio.samples)).argmax()
        return [Hypothesis(f"{peak * audio.rate / len(audio.samples):.0f} Hz", 0.0)]


def transcripts(turns, recognizer):
    recordings, memoised = Recordings.of(turns), MemoisedRecognizer(recognizer)
    audio = (recordings.audio(turn, 0, number) for number, turn in enumerate(turns))
    return [memoised.listen(each, "en")[0].text for each in audio]


def test_each_turn_hears_its_own_span(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    tones = np.sin(2 * np.pi * np.outer([300, 500], np.arange(RATE)) / RATE).ravel() / 2
    (path := tmp_path / "call.wav").write_bytes(as_wav(Audio(tones, RATE)))
    turns = tuple(Turn("a", lang="en", audio=Clip(str(path), n, n + 1)) for n in (0, 1))
    for _ in ("afresh", "from the cache"):
        assert transcripts(turns, Pitch()) == ["300 Hz", "500 Hz"]


@dataclass
class Changeable:
    cacheable = False

    def listen(self, audio, lang):
        return [Hypothesis(self.answer, 0.0)]


def test_a_recogniser_may_opt_out_of_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    (path := tmp_path / "call.wav").write_bytes(as_wav(Audio(np.sin(np.arange(RATE)) / 2, RATE)))
    turns, recognizer = [Turn("a", lang="en", audio=str(path))], Changeable()
    for recognizer.answer in "one", "two":
        assert transcripts(turns, recognizer) == [recognizer.answer]
