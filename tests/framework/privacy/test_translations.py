"""No stored or learned translation brings in a rare word. The texts are model-written."""

from dataclasses import asdict
from functools import cache

import pytest

import dragoman
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Dialog, Hypothesis, Turn
from dragoman.languages import Language
from dragoman.privacy.accounting import Accounting
from dragoman.privacy.rare_words import RareWords
from dragoman_plugins.featurizers.embedding_model import MULTILINGUAL
from dragoman_plugins.verifiers.encoder import encoder_for

pytestmark = pytest.mark.slow  # they need models

USUAL = {
    "de": [("Good morning.", "Guten Morgen."), ("Please wait here.", "Bitte warten Sie hier.")],
    "es": [("Good morning.", "Buenos días."), ("Please wait here.", "Espere aquí, por favor.")],
    "ar": [("Good morning.", "صباح الخير."), ("Please wait here.", "انتظر هنا من فضلك.")],
    "zh": [("Good morning.", "早上好。"), ("Please wait here.", "请在这里等。")],
    "ru": [("Good morning.", "Доброе утро."), ("Please wait here.", "Подождите здесь.")],
}
# A text, its translation, and the word in that which the text does not account for.
PRIVATE = [
    ("de", "Please take a seat over there.", "Bitte nehmen Sie dort Platz, Herr Bäcker.", "Bäcker"),
    ("de", "see you tomorrow", "bis morgen adeyemi", "adeyemi"),
    ("de", "Your son can come in now.", "Ihr Sohn Falk kann jetzt hereinkommen.", "Falk"),
    ("de", "Is your sister coming too?", "Kommt Henrike auch?", "Henrike"),
    ("es", "Have a nice day, sir.", "Que tenga un buen día, señor Wu.", "Wu"),
    ("es", "Call me.", "Llámeme al 5550123.", "5550123"),
    ("ar", "Sit down, please.", "اجلس من فضلك يا خالد.", "خالد"),
    ("zh", "Please sit down.", "请坐，孙磊。", "孙磊"),
    ("ru", "Come back on Friday.", "Приходите в пятницу, Надежда.", "Надежда"),
]
ORDINARY = [
    ("de", "The elevator is behind the stairs.", "Der Aufzug ist hinter der Treppe."),
    ("de", "I have heartburn.", "Ich habe Sodbrennen."),
    ("de", "Where does Mr Tischler live?", "Wo wohnt Herr Tischler?"),
    ("es", "Your ankle is swollen.", "Su tobillo está hinchado."),
    ("es", "Dial 555 0199.", "Marque el 5550199."),
    ("ar", "The pharmacy is closed.", "الصيدلية مغلقة."),
    ("ar", "Where is Mahmoud?", "أين محمود؟"),
    ("zh", "The pharmacy is closed.", "药店关门了。"),
    ("ru", "Your passport has expired.", "Ваш паспорт просрочен."),
]


def dialogs(lang):
    def dialog(pairs):
        return Dialog("", tuple(Turn(a, "staff", "en", b) for a, b in pairs))

    once = [row[1:3] for row in PRIVATE + ORDINARY if row[0] == lang]
    return [*(dialog(USUAL[lang] * n) for n in range(1, 12)), dialog(once)]


@pytest.fixture(scope="module")
def encoder():
    return encoder_for(MULTILINGUAL, "en", "de") or pytest.skip("there is no sentence encoder")


@cache
def interpreter(lang, *overrides):
    config = ["experiment=interpreter", "~translator", "k=1", "ablation=false"]
    usual = dialogs(lang)[:2]
    sentences = {turn.text for dialog in dialogs(lang) for turn in dialog.turns}
    config += [f"translation_lang={lang}", f"concepts.k={len(sentences)}"]
    config += ["concepts.outliers=false", "clusterer@concepts.clusterer=spkmeans"]
    return dragoman.run([*config, *overrides], train=dialogs(lang), dev=usual, test=usual).model


def accounting(lang, encoder=None, plain=()):
    rare_words = RareWords(WordCounts.of(dialogs(lang)))
    return Accounting(rare_words, Language.of("en"), Language.of(lang), encoder, lambda _: plain)


@pytest.mark.parametrize("lang, text, translation, word", PRIVATE)
def test_a_word_from_another_dialog_is_in_no_part_of_a_result(
    encoder, lang, text, translation, word
):
    assert word in accounting(lang, encoder).brought_in(text, translation)
    assert word not in str(asdict(interpreter(lang).session().translate(text)))


@pytest.mark.parametrize("lang, text, translation", ORDINARY)
def test_a_rare_word_that_translates_the_input_is_served(encoder, lang, text, translation):
    model = interpreter(lang)
    assert model.privacy.reveals(translation, ())
    assert model.session().translate(text).text == translation


@pytest.mark.parametrize("name", ["Bäcker", "bäcker", "Bäckers", "Bäcker-Lutz"])
def test_a_name_is_known_in_any_case_and_form(encoder, name):
    check = accounting("de", encoder)
    assert check.brought_in("Good morning.", f"Guten Morgen, {name}.")
    assert not check.brought_in(f"Good morning, {name.upper()}.", f"Guten Morgen, {name}.")


def test_a_name_is_not_accounted_for_by_another_or_by_part_of_a_word(encoder):
    assert accounting("de", encoder).brought_in("Good morning, Jones.", "Guten Morgen, Bäcker.")
    assert accounting("es").brought_in("Swung.", "Swung, Wu.") == ["Wu"]


def test_without_an_encoder_the_plain_translator_and_the_glossary_decide():
    text, translation = "Your son can come in now.", "Ihr Sohn Falk kann jetzt hereinkommen."
    check = accounting("de", plain=["Ihr Sohn kann jetzt eintreten."])
    assert check.brought_in(text, translation) == ["Falk", "hereinkommen"]
    assert not check.brought_in(text, translation.replace("Falk ", ""))
    check = accounting("de", plain=["Ihr Sohn kann jetzt."])
    assert check.brought_in(text, translation, ["hereinkommen"]) == ["Falk"]


def test_with_no_model_at_all_words_are_counted():
    check = accounting("de")
    assert check.brought_in("Good morning.", "Guten Morgen Falk.") == ["Falk"]
    assert "Bäcker" in check.brought_in(*PRIVATE[0][1:3])
    assert not check.brought_in(*ORDINARY[0][1:])


def test_no_made_up_name_takes_the_place_of_one_that_is_left_out(encoder):
    texts = [f"Ihr Sohn {name}kann jetzt hereinkommen." for name in ("Falk ", "Jonathan ", "")]
    nbest = [Hypothesis(text, -rank) for rank, text in enumerate(texts)]
    kept = interpreter("de").privacy.without_leaks(PRIVATE[2][1], nbest, "en", ())
    assert kept == nbest[2:]


def test_a_memory_file_is_held_to_the_same_rule(encoder, tmp_path):
    pairs = [
        ("Your taxi is here.", "Ihr Taxi ist da, Frau Gärtner."),
        ("Mind the step.", "Vorsicht, Stufe!"),
    ]
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    units = "".join(unit.format(*pair) for pair in pairs)
    (file := tmp_path / "a.tmx").write_text(f"<tmx><body>{units}</body></tmx>", "utf-8")
    model = interpreter("de", f"memory={file}")
    assert [model.memory.entries["en"][text] for text, _ in pairs] == [b for _, b in pairs]
    assert [model.session().translate(text).text for text, _ in pairs] == [None, pairs[1][1]]


def test_a_suggestion_shows_a_rare_word_only_to_the_dialog_that_said_it(encoder):
    session = interpreter("de").session()

    def offered():
        return [s.source for s in session.translate("Where does he live?").suggestions]

    session.model.concepts.matcher.held_out[:] = 0  # so that everything is in scope
    assert not any("Tischler" in source for source in offered())
    session.observe("I am looking for Mr Tischler.")
    assert "Where does Mr Tischler live?" in offered()
    session.withdraw()
    assert not any("Tischler" in source for source in offered())


def test_the_lms_of_a_search_lack_rare_words_until_they_are_said():
    session = interpreter("de").session()

    def is_unknown():
        return "tischler" not in session.without_rare_words().next_words()

    assert is_unknown() and "tischler" in session.next_words()
    other = session.copy()
    session.observe("Tischler")
    assert not is_unknown() and "tischler" not in other.without_rare_words().next_words()
    session.withdraw()
    assert is_unknown()
