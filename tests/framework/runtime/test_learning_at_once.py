"""Corrections, sentences of the memory, retries and consistency. The texts are model-written."""

from dataclasses import dataclass
from itertools import permutations

import pytest

import dragoman
from dragoman.data import Dialog, Hypothesis, Turn
from tests.framework.concepts.reviewers import Book
from tests.third_party import installed

PAIRS = [
    ("Please sit down. The doctor is coming.", "Bitte setzen Sie sich. Der Arzt kommt."),
    ("Do you smoke?", "Rauchen Sie?"),
    ("Wait 10 minutes.", "Warten Sie 10 Minuten."),
]
TRAIN = [  # in several orders, since copies of a dialog would leave its words rare
    Dialog(str(n), tuple(Turn(a, None, "en", b) for a, b in pairs))
    for n, pairs in enumerate(permutations(PAIRS))
]
LISTS = {
    "Do you smoke?": ["Rauchen Sie denn?"],
    "It is raining.": ["Es regnet."],
    "It costs 5 euros.": ["Es kostet 50 Euro."],
    "It is raining. It costs 5 euros.": ["Es regnet. Es kostet 50 Euro."],
    "You look tired.": ["Du siehst müde aus.", "Sie sehen müde aus."],
    "You are late.": [*(f"Du bist spät{'.' * n}" for n in range(1, 5)), "Sie sind spät."],
    "The lift is broken.": ["Der Lift ist kaputt.", "Der Aufzug ist kaputt."],
}
ASKED = []


@dataclass
class Listed:
    def nbest(self, texts, source, target, n):
        ASKED.append(list(texts))
        found = (LISTS.get(text, [])[:n] for text in texts)
        return [[Hypothesis(text, -rank) for rank, text in enumerate(each)] for each in found]


class Hooks:
    @dragoman.hookimpl
    def register_translator(self, register):
        register("listed", Listed)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    with installed(Hooks()):
        settings = ["experiment=interpreter", "translator=listed", "k=1", "verifier=rules"]
        settings += ["verifier.encoder=null", "ablation=false", "translation_lang=de", f"out={out}"]
        trained = dragoman.run(settings, train=TRAIN, dev=TRAIN[:1], test=TRAIN[:1]).model
        book = Book(out / "phrasebook.xlsx").add("Take 2 tablets.", "Bitte 2 Tabletten einnehmen.")
        yield trained.reviewed(book.path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Take 2 tablets.", "Bitte 2 Tabletten einnehmen."),
        ("Take three tablets.", "Bitte 3 Tabletten einnehmen."),
        ("Wait 25 minutes.", "Warten Sie 25 Minuten."),
        ("The doctor is coming.", "Der Arzt kommt."),
        ("Do you smoke? Take 4 tablets.", "Rauchen Sie? Bitte 4 Tabletten einnehmen."),
    ],
)
def test_stored_sentences_and_their_near_neighbours_need_no_mt(model, text, expected):
    ASKED.clear()
    assert model.session().translate(text).text == expected and not ASKED


def test_mt_gets_only_the_sentences_that_are_not_stored(model):
    ASKED.clear()
    result = model.session().translate("It is raining. Take 2 tablets.")
    assert result.text == "Es regnet. Bitte 2 Tabletten einnehmen."
    assert ASKED == [["It is raining."]]
    assert model.session().translate("Do you smoke? 🙂").text.startswith("Rauchen Sie")


def test_one_wrong_sentence_withholds_its_turn_and_is_alone_retried(model):
    for text in "It is raining. It costs 5 euros.", "Do you smoke? It costs 5 euros.":
        ASKED.clear()
        result = model.session().translate(text)
        assert result.text is None and result.draft.endswith(" Es kostet 50 Euro.")
        assert [each.kind for each in result.mismatches] == ["number"]
        assert len(ASKED) <= 4 and not any("raining" in t for batch in ASKED[2:] for t in batch)


def test_the_form_of_address_is_formal_until_the_dialog_has_had_another(model):
    session = model.session()
    assert session.translate("You look tired.").text == "Sie sehen müde aus."
    assert session.translate("You are late.").text == "Sie sind spät."
    session.observe("How are you?", lang="en", translation="Wie geht es dir?")
    session.observe("Do you smoke?", lang="en", translation="Rauchen Sie?")
    assert session.translate("You look tired.").text == "Du siehst müde aus."
    informal = model.using(["stage.consistency.address=informal"])
    assert informal.session().translate("You look tired.").text == "Du siehst müde aus."


@pytest.mark.parametrize(
    ("earlier", "term"),
    [
        (("Take the lift.", None, "en", "Nehmen Sie den Aufzug."), "Aufzug"),
        (("Wo ist der Aufzug?", None, "de", "Where is the lift?"), "Aufzug"),
        (("Take the elevator.", None, "en", "Nehmen Sie den Aufzug."), "Lift"),
    ],
)
def test_a_term_stays_as_it_began(model, earlier, term):
    session = model.session()
    session.observe(*earlier)
    assert session.translate("The lift is broken.").text == f"Der {term} ist kaputt."
