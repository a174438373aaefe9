"""A model that has seen only text adapts its recogniser. The sentences are model-written."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pytest

import dragoman
from dragoman import hookimpl
from dragoman.data import Audio, Hypothesis
from dragoman.speech.critical_words import rivals
from tests.third_party import installed

TONE = Audio(np.sin(np.arange(8000) / 5).astype(np.float32) / 2, 16000)
ORDERS = [
    f"{opening} {amount} {drink} with {extra}"
    for opening, amount, drink, extra in product(
        ["bring me", "please pour"],
        ["a", "two", "fifty"],
        ["rooibos", "chai", "matcha"],
        ["honey", "oat milk", "lemon"],
    )
]
PRIVATE = "honey please pour me lemon with chai"  # its words are common, and its order is not


@dataclass
class Scripted:
    alone: str = ""
    hinted: str = ""

    def with_hints(self, hints):
        return replace(self, alone=self.hinted)

    def listen(self, audio, lang):
        return [Hypothesis(self.alone, -1.0)]


class Hooks:
    @hookimpl
    def register_recognizer(self, register):
        register("scripted", Scripted)


@pytest.fixture(scope="module")
def model():
    dialogs = [{"turns": [{"text": text}]} for text in [*ORDERS, PRIVATE]]
    overrides = ["k=2", "ablation=false", "lang=en", "translation_lang=de"]
    return dragoman.run(overrides, train=dialogs, dev=dialogs[:5], test=dialogs[5:9]).model


def heard(model, alone, hinted, *overrides):
    with installed(Hooks()):
        own = model.using(["recognizer=scripted", *overrides])
        own.engines.built["recognizer"] = [Scripted(alone, hinted)]
        return own.session().interpret(TONE)


def test_a_misheard_word_of_the_domain_gets_a_second_pass(model):
    texts = "Bring me a marcher with honey.", "Bring me a matcha with honey."
    result = heard(model, *texts)
    assert (result.transcript, result.rivals, result.lm_used) == (texts[1], [], True)
    assert heard(model, *texts, "stage.recognize.hints=false").transcript == texts[0]
    assert heard(model, "Bring me a marcher?", texts[1]).transcript.endswith("honey?")
    assert heard(model, *texts, "weights.lm=1").transcript == texts[1]


@pytest.mark.parametrize(
    ("alone", "hinted"),
    [
        ("Our conference starts when everybody has joined.", "Pour chai with oat milk."),
        ("Bring me a chai with honey.", "Bring me a chai with lemon."),
        (
            "Bring me a marcher with honey.",
            "Please pour a chai. Please pour a rooibos. Oat, lemon.",
        ),
        ("Bring me fifteen marcher with honey.", "Bring me fifty matcha with honey."),
        ("Bring me a marcher with no honey.", "Bring me a matcha with honey."),
    ],
)
def test_hints_leave_other_speech_known_words_and_critical_words_alone(model, alone, hinted):
    assert heard(model, alone, hinted).transcript == alone


def test_the_speaker_is_asked_about_a_number_that_only_the_second_pass_has(model):
    texts = "Bring me nifty chai with honey.", "Bring me fifty chai with honey."
    result = heard(model, *texts)
    assert (result.transcript, result.rivals) == (texts[1], [texts[0]])


def test_the_prompt_has_typical_turns_with_no_number(model):
    prompt = model.session().hints().prompt.lower()
    turns = set(model.lms.phrases["en"].values())
    assert turns and turns <= {order for order in ORDERS if " a " in order}
    assert any(turn in prompt for turn in turns)
    assert all(word in prompt for word in ("rooibos", "chai", "matcha", "oat"))


def test_a_hyphen_after_a_number_makes_no_rival():
    texts = "a 5-milligram tablet", "a 5 milligram tablet", "a 5-microgram tablet"
    assert rivals(texts[0], [Hypothesis(text, 0) for text in texts], "en", 1) == [texts[2]]
