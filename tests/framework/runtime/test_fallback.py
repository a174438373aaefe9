"""A session calls its fallback engine for a language that the first lacks, and only then."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import dragoman
from dragoman.data import Audio, Hypothesis
from dragoman.errors import UnsupportedLanguage
from tests.samples import phrases
from tests.third_party import installed

KINDS = "recognizer", "translator", "synthesizer"
TONE = Audio(np.sin(np.arange(16_000, dtype=np.float32) / 5), 16_000)
GREETINGS = {"en": "Good morning.", "de": "Guten Morgen."}
RATES = {"en": 16_000, "de": 22_050}


@dataclass
class Greeter:
    """An engine of all three kinds, which gives a greeting in its one language."""

    lang: str = "en"
    broken: bool = False

    def _greeting(self, lang):
        if self.broken:
            raise RuntimeError("out of order")
        if lang != self.lang:
            raise UnsupportedLanguage(f"It knows only '{self.lang}'.")
        return [Hypothesis(GREETINGS[lang], 0.0)]

    def listen(self, audio, lang):
        return self._greeting(lang)

    def nbest(self, texts, source, target, n):
        return [self._greeting(target) for _ in texts]

    def voices(self, lang):
        return ["only"] if lang == self.lang else []

    def speak(self, text, lang, voice=None):
        self._greeting(lang)
        return Audio(TONE.samples, RATES[self.lang])


@pytest.fixture(scope="module")
def session():
    """Makes a session whose first engines know English, and whose fallbacks know `fallback`."""
    hooks = {
        f"register_{kind}": dragoman.hookimpl(lambda register: register("greeter", Greeter))
        for kind in KINDS
    }
    config = ["experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]
    model = dragoman.run(config, train=phrases()).model

    def make(fallback, *overrides):
        engines = [f"{kind}=greeter" for kind in KINDS]
        for kind in KINDS:
            new = "" if kind == "recognizer" else "+"  # the preset has a fallback recogniser
            engines += [f"{new}{kind}@fallback.{kind}=greeter", f"fallback.{kind}.lang={fallback}"]
        return model.using([*engines, *overrides]).session()

    with installed(SimpleNamespace(**hooks)):
        yield make


@pytest.mark.parametrize(("source", "target"), [("en", "de"), ("de", "en")])
def test_each_step_is_taken_by_the_engine_that_knows_its_language(session, source, target):
    result = session("de").interpret(TONE, lang=source)
    assert (result.transcript, result.translation.text) == (GREETINGS[source], GREETINGS[target])
    assert (result.speech.rate, result.problem) == (RATES[target], None)


def test_a_language_that_both_lack_is_a_problem(session):
    result = session("fr").translate(GREETINGS["en"])
    assert result.text is None and "knows only" in result.problem


def test_any_other_failure_is_not_hidden_by_the_fallback(session):
    result = session("de", "translator.broken=true").translate(GREETINGS["en"])
    assert result.text is None and "out of order" in result.problem
