"""Whatever its weights, fusion leaves speech from outside the domain as it was heard."""

from itertools import product

import pytest

import dragoman
from dragoman.data import Hypothesis
from dragoman.interfaces import Weights
from dragoman_plugins.recognizers.ctc import Ctc
from tests.hearing import candidates, rescore
from tests.needs import skip_if_missing
from tests.voices import loaded_piper

CORNERS = [Weights(*corner) for corner in product((0.02, 5), (-1, 14), (-36, 0))]
USUAL = Weights(1.6, 4.0, -16.0)


@pytest.fixture(scope="module")
def session():
    overrides = ["tokenizer=spoken", "policy=speaker", "k=2", "ablation=false"]
    return dragoman.run(overrides).model.session()


def chosen(session, weights, heard, recognizer=None):
    fusion = session.fusion(weights, None, "en")
    return rescore(candidates(recognizer, heard, fusion), fusion)


@pytest.mark.parametrize("weights", [USUAL, *CORNERS], ids=str)
def test_unknown_words_in_a_list_are_neither_joined_nor_swapped(session, weights):
    heard = [
        Hypothesis("the miners feed wild goats", -1.0),
        Hypothesis("the minersfeedwildgoats", -2.0),
        Hypothesis("the miners feed wild go at s", -4.0),
        Hypothesis("the miners fee will go", -25.0),
    ]
    assert chosen(session, weights, heard) == heard[0].text


def test_speech_of_the_domain_is_still_corrected(session):
    meant = "do you have an appointment"
    heard = [Hypothesis("do you have an apointment", -1.0), Hypothesis(meant, -12.0)]
    assert chosen(session, USUAL, heard) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Heavy trucks rumbled through the narrow mountain tunnel.",
        "The wolf howled at the pale moon.",
        "Feed the pigs.",
    ],
)
def test_a_real_search_hears_as_it_does_with_no_lm(session, text):
    ctc = Ctc()
    with skip_if_missing():
        heard = ctc.listen(loaded_piper().speak(text, "en"), "en")
    unfused = ctc.decode(heard, None)[0].text
    assert len(unfused.split()) == len(text.split())
    assert {chosen(session, weights, heard, ctc) for weights in [USUAL, *CORNERS]} == {unfused}
