"""What a correction may change, and how it is written."""

import numpy as np
import pytest

from dragoman.data import Audio
from dragoman.registry import build
from dragoman.runtime.interpret import written_form
from dragoman.speech.critical_words import critical_words
from dragoman.speech.itn.editing import written_like
from dragoman.speech.noise import babble, with_noise


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "please dont take fifteen mg of ramipril", "dont fifteen mg ramipril"),
        ("en-GB", "i never use 2 sachets twice a day", "never 2 sachets twice day"),
        ("en", "two point five without food", "two point five without"),
        ("en", "thank you i want a cheap restaurant", ""),
        ("de", "ich nehme keine halbe tablette", "keine halbe tablette"),
        ("de", "bitte eine kapsel", "eine kapsel"),
        ("fr", "je n'ai vu personne", "n'ai personne"),
        ("sw", "asante sana", "asante sana"),
    ],
)
def test_critical_words(lang, text, expected):
    assert critical_words(text.split(), lang) == tuple(expected.split())


@pytest.mark.parametrize(
    ("text", "corrected", "written"),
    [
        ("Is it chess pane, Dr. Lee?", "is it chest pain doctor lee", "Is it chest pain Dr. Lee?"),
        ("Uh, take 2.5 mg at night.", None, "Take 2.5 mg at night."),
        ("THANK YOU PURSE", "thank you nurse", "THANK YOU NURSE"),
        ("thank you purse", "thank you nurse", "thank you nurse"),
    ],
)
def test_a_correction_is_written_like_its_hypothesis(text, corrected, written):
    tokenizer = build("tokenizer", {"name": "spoken"})
    tokens = corrected.split() if corrected else tokenizer(text)[1:]
    assert written_like(tokens, ["something else", text], tokenizer) == written


@pytest.mark.parametrize(
    ("lang", "written"),
    [
        ("en", "Do you have any allergies?"),
        ("en", "Where does it hurt?"),
        ("en", "Do not drink."),
        ("en", "What you need is rest."),
        ("de", "Haben sie fieber?"),
    ],
)
def test_a_question_gets_its_mark_with_no_restorer(lang, written):
    assert written_form(written[:-1].lower(), None, lang) == written


def test_babble_is_added_at_the_given_ratio():
    time = np.arange(32_000) / 16_000
    noise = babble(
        Audio(level * np.sin(hertz * time), 16_000) for level, hertz in [(1, 900), (0.01, 2100)]
    )
    speech = Audio(np.sin(5000 * time).astype("f4") / 4, 16_000)
    added = with_noise(speech, 10, [0], noise).samples - speech.samples
    assert speech.samples.var() / np.square(added).mean() == pytest.approx(10, rel=0.01)
