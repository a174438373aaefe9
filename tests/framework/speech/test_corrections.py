"""What a correction may change, and how it is written."""

from types import SimpleNamespace

import numpy as np
import pytest

from dragoman.data import Audio, Hypothesis
from dragoman.pipeline import LiveTurn
from dragoman.registry import build
from dragoman.speech.critical_words import critical_words, keeps
from dragoman.speech.itn.editing import written_like
from dragoman.speech.noise import babble, with_noise
from dragoman_plugins.stages.listening import RestoreText


@pytest.mark.parametrize(
    ("lang", "first", "other"),
    [
        ("en", "please dont take it", "please do take it"),
        ("en", "take fifteen mg", "take fifty mg"),
        ("en", "take eight tablets", "take a tablet"),
        ("en", "take half a tablet", "take a tablet"),
        ("en", "i take ramipril", "i take lisinopril"),
        ("en-GB", "i use 2 sachets", "i use 2 sockets"),
        ("en", "with food", "without food"),
        ("en", "i have hypotension", "i have hypertension"),
        ("en", "come on thursday", "come on tuesday"),
        ("en", "see doctor myers", "see doctor meyer"),
        ("en", "my left arm", "my right arm"),
        ("en", "i have chest pain", "i have back pain"),
        ("de", "ich nehme neun tabletten", "ich nehme eine tablette"),
        ("fr", "je n'ai vu personne", "j'ai vu une personne"),
        ("ru", "я не курю", "я курю"),
        ("sw", "asante sana", "asante"),  # its negations are not known
    ],
)
def test_a_change_of_a_critical_word_is_seen(lang, first, other):
    assert not keeps(first.split(), other.split(), lang)
    assert critical_words(first.split(), lang) != critical_words(other.split(), lang)


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ("thank you purse", "thank you nurse"),
        ("take 15 mg", "take fifteen milligrams"),
        ("yeah that is write", "yes that is right"),
        ("i have chess pane", "i have chest pain"),
    ],
)
def test_other_changes_keep_the_critical_words(first, other):
    assert keeps(first.split(), other.split(), "en")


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
    raw = written[:-1].lower()
    turn = LiveTurn(lang, "und", text=raw, hypotheses=(Hypothesis(raw, 0.0),))
    context = SimpleNamespace(lang=lang, restore=lambda text: None)
    assert RestoreText()(turn, context).text == written


def test_babble_is_added_at_the_given_ratio():
    time = np.arange(32_000) / 16_000
    noise = babble(
        Audio(level * np.sin(hertz * time), 16_000) for level, hertz in [(1, 900), (0.01, 2100)]
    )
    speech = Audio(np.sin(5000 * time).astype("f4") / 4, 16_000)
    added = with_noise(speech, 10, [0], noise).samples - speech.samples
    assert speech.samples.var() / np.square(added).mean() == pytest.approx(10, rel=0.01)
