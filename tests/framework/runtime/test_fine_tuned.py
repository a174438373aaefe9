"""A fine-tuned translator does not recite, and nothing says what the speaker has turned down."""

from dataclasses import dataclass

import pytest

import dragoman
from dragoman.data import Hypothesis
from tests.scripted import REPLIES, scripted

PAIRS = {
    "I need something for my cough.": "Ich brauche etwas gegen meinen Husten.",
    "Do you have a cold?": "Haben Sie eine Erkältung?",
    "Where does it hurt?": "Wo tut es weh?",
    "Please sit down.": "Bitte setzen Sie sich.",
}
NEEDS, TAKES = PAIRS["I need something for my cough."], "Ich nehme etwas gegen meinen Husten."
TAKE = "I take something for my cough."


@dataclass
class Learned:
    replies: dict

    def in_domain(self, text, source, target):
        return True

    def nbest(self, texts, source, target, n):
        found = self.replies.get(target, [])
        return [[Hypothesis(text, -at) for at, text in enumerate(found)] for _ in texts]


@pytest.fixture(scope="module")
def model():
    turns = [{"text": text, "lang": "en", "translation": other} for text, other in PAIRS.items()]
    dialogs = [{"turns": turns[n % 4 :] + turns[: n % 3]} for n in range(12)]
    settings = ["experiment=interpreter", "~translator", "translation_lang=de", "ablation=false"]
    with scripted():
        yield dragoman.run([*settings, "k=2", "concepts.k=4"], train=dialogs).model.using(
            ["translator=scripted"]
        )


@pytest.fixture
def translate(model, monkeypatch):
    def translate(text, learned, general, back=(), concepts=True):
        monkeypatch.setitem(vars(model.engines), "in_domain", Learned({"de": learned, "en": back}))
        REPLIES.update(de=general, en=[])
        return model.session().translate(text, lang="en", concepts=concepts)

    return translate


def test_a_recital_gives_way(translate):
    text = "I take something for my cough."
    assert translate(text, [NEEDS, TAKES], [TAKES]).text == TAKES
    assert translate(text, [NEEDS], [TAKES]).text == TAKES
    alone = translate(text, [NEEDS], [])
    assert alone.text is None and alone.confirmable


def test_a_sentence_of_a_longer_turn_is_no_recital_either(translate, monkeypatch):
    def by_sentence(self, texts, source, target, n):
        said = (t.replace("Hello.", "Guten Tag.").replace(TAKE, NEEDS) for t in texts)
        return [[Hypothesis(text, 0)] for text in said]

    monkeypatch.setattr(Learned, "nbest", by_sentence)
    assert translate(f"Hello. {TAKE}", [], [TAKES]).text == f"Guten Tag. {TAKES}"


def test_what_the_general_translator_gives_too_is_no_recital(translate):
    assert translate("I require something for my cough.", [NEEDS, TAKES], [NEEDS]).text == NEEDS


def test_a_suggestion_that_was_turned_down_is_not_said(translate):
    text, other = "I require something for my cough.", NEEDS.replace("brauche", "benötige")
    offered = translate(text, [], [NEEDS, other])
    assert offered.text == NEEDS and NEEDS in [each.text for each in offered.suggestions]
    assert translate(text, [NEEDS], [NEEDS, other], concepts=False).text == other


def test_an_idiom_that_comes_back_is_not_doubted(translate):
    text, idiom = "You're very welcome.", "Gern geschehen."
    if "meaning" not in (doubted := translate(text, [idiom], [], ["It was a gift."])).checked:
        pytest.skip("needs the embed extra")
    assert doubted.text is None and translate(text, [idiom], [], ["You're welcome."]).text == idiom
