"""Speech in which each word is a tone, and engines for it that need no model."""

import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from threading import Event

import numpy as np
import pytest

from dragoman import hookimpl
from dragoman.data import Audio, Hypothesis
from dragoman.languages import sentences
from dragoman.runtime.model import Model
from dragoman.speech import endpointing
from tests.third_party import installed

# Model-written. The third pair changes a dose.
PAIRS = {
    "Take 2 tablets every day.": "Nehmen Sie jeden Tag 2 Tabletten.",
    "Come back on Friday morning.": "Kommen Sie am Freitag Morgen wieder.",
    "Take 3 drops.": "Nehmen Sie 4 Tropfen.",
    "Where does it hurt?": "Wo tut es weh?",
}
TRANSLATIONS = PAIRS | {german: english for english, german in PAIRS.items()}
WORDS = [
    (word, lang)
    for lang, texts in [("en", PAIRS), ("de", PAIRS.values())]
    for word in dict.fromkeys(" ".join(texts).split())
]
WORD_SECONDS, STEP = 0.4, 100  # and Hz from one word to the next
HEARD = []  # the seconds of each audio that the recogniser was given


def tones(text, lang="en", rate=16_000):
    times = np.arange(int(WORD_SECONDS * rate)) / rate
    pitches = (STEP * (3 + WORDS.index((word, lang))) for word in text.split())
    return np.concatenate([np.sin(2 * np.pi * hertz * times) / 4 for hertz in pitches])


def silence(seconds, rate=16_000):
    return np.zeros(int(seconds * rate))


def frames(*parts, size=640):
    pcm = (np.concatenate(parts) * 32767).astype("<i2").tobytes()
    return [pcm[start : start + size] for start in range(0, len(pcm), size)]


def _words(audio):
    windows = audio.samples[: len(audio.samples) // 800 * 800].reshape(-1, 800)
    spectra = np.abs(np.fft.rfft(windows))
    pitches = (round(s.argmax() * 20 / STEP) - 3 if s.max() > 50 else -1 for s in spectra)
    return [WORDS[n] for n, run in groupby(pitches) if 0 <= n < len(WORDS) and len([*run]) > 2]


@dataclass
class Ear:
    """Hears the words of one language, and like Whisper ends any audio with a full stop."""

    rival: str = ""  # for "2"

    def listen(self, audio, lang):
        HEARD.append(len(audio.samples) / audio.rate)
        text = " ".join(word for word, own in _words(audio) if own == lang)
        text += "." * bool(text and text[-1] not in ".?")
        others = [text.replace("2", self.rival)] if self.rival and "2" in text else []
        return [Hypothesis(each, -0.1 * n) for n, each in enumerate([text, *others]) if each]

    def identify(self, audio, languages):
        found = [lang for _, lang in _words(audio)]
        return {lang: (found.count(lang) + 0.01) / (len(found) + 0.02) for lang in languages}


@dataclass
class Phrases:
    """Translates the known sentences, with any digit in the place of 2."""

    weak: bool = False

    def nbest(self, texts, source, target, n):
        def translated(sentence):
            digit = "5" if "5" in sentence else "2"
            return TRANSLATIONS.get(sentence.replace(digit, "2"), "").replace("2", digit)

        parts = ([translated(each) for each in sentences(text, source)] for text in texts)
        return [[Hypothesis(" ".join(each), 0.0)] if all(each) else [] for each in parts]

    def is_weak(self, source, target):
        return self.weak


@dataclass
class Hiss:
    """Says any sentence as three seconds of noise."""

    def speak(self, text, lang):
        noise = np.random.default_rng(len(text)).normal(size=48_000) / 20
        return Audio(noise.astype(np.float32), 16_000)


class Hooks:
    @hookimpl
    def register_recognizer(self, register):
        register("ear", Ear)

    @hookimpl
    def register_translator(self, register):
        register("phrases", Phrases)

    @hookimpl
    def register_synthesizer(self, register):
        register("hiss", Hiss)


@contextmanager
def tone_model():
    """Give a model with these engines. Any sound counts as speech."""
    pytest.importorskip("av")
    engines = {"recognizer": "ear", "translator": "phrases", "synthesizer": "hiss"}
    config = {kind: {"name": name} for kind, name in engines.items()}
    config["verifier"] = {"name": "rules", "encoder": None}
    with installed(Hooks()), pytest.MonkeyPatch.context() as patch:
        patch.setattr(endpointing, "VoiceDetector", lambda: lambda block: float(block.std() > 0.01))
        yield Model(["en", "de"], {"dialog_lm": config})


def wait_for(condition):
    """Wait until something is so. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        Event().wait(0.005)
