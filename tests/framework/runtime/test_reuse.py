"""Which components of an earlier model a new one keeps."""

from dataclasses import replace

import pytest

import dragoman
from dragoman.interfaces import Weights
from dragoman.reranking import Reranker
from dragoman.runtime.reuse import components, with_kept
from dragoman.speech.settings import AsrSettings, SpeechSettings
from tests.samples import planted

WEIGHTS = Weights(0.5)
RERANKER = Reranker(4, {"lm": 0.5})
TUNED = AsrSettings(WEIGHTS, rescorer="a fitted one", usual_words=["quokka"])
ENGINES = {
    "recognizer": {"name": "ctc", "model": "first"},
    "translator": {"name": "nbest_file", "path": "first"},
    "fallback": {"recognizer": {"name": "whisper", "model": "first"}},
}


@pytest.fixture(scope="module")
def model():
    config = ["policy=static", "k=2", "lm.order=2", "ablation=false"]
    return dragoman.run(config, train=planted(9, bilingual=True)).model


def tuned(model, speech, **engines):
    config = model.configs["dialog_lm"] | ENGINES | engines
    return replace(model, configs={"dialog_lm": config}, speech=speech)


@pytest.fixture
def earlier(model):
    recognition = {"en": TUNED, "xx": replace(TUNED, fallback=True)}
    speech = SpeechSettings(recognition, {"en": "restorer"}, {"en": TUNED}, "text")
    return replace(tuned(model, speech), rerankers={"xx": RERANKER})


def values(model):
    return {name: each.value for name, each in components(model).items() if "." in name}


@pytest.mark.parametrize(
    ("changed", "lost"),
    [
        ({}, ()),
        ({"recognizer": {"name": "ctc", "model": "second"}}, ("recognition.",)),
        ({"recognizer": ENGINES["recognizer"] | {"beam": 3}}, ()),
        ({"fallback": {"recognizer": {"name": "whisper", "model": "b"}}}, ("recognition.xx",)),
        ({"translator": {"name": "nbest_file", "path": "second"}}, ("rerankers.",)),
    ],
)
def test_weights_stay_with_the_engine_that_they_were_tuned_for(model, earlier, changed, lost):
    new = tuned(model, SpeechSettings(corpus="text"), **changed)
    expected = {name: value for name, value in values(earlier).items() if not name.startswith(lost)}
    assert values(with_kept(new, earlier)) == expected
    assert not values(new)


@pytest.mark.parametrize(("before", "now"), [("text", "other text"), ("", "")])
def test_what_holds_words_stays_only_with_the_same_text(model, earlier, before, now):
    earlier.speech.corpus = before
    kept = with_kept(tuned(model, SpeechSettings(corpus=now)), earlier)
    speech = kept.speech
    assert speech.lists["en"] == speech.recognition["en"] == AsrSettings(WEIGHTS)
    assert kept.rerankers == {"xx": RERANKER} and not speech.writing


def test_what_the_run_tuned_itself_gets_no_earlier_rescorer(model, earlier):
    new = tuned(model, SpeechSettings(lists={"en": AsrSettings()}, corpus="text"))
    assert with_kept(new, earlier).speech.lists == {"en": AsrSettings()}
