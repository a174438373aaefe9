from functools import partial

import pytest

from dragoman.data import Hypothesis, Term
from dragoman.glossary.terms import GlossaryVerifier, occurrences
from dragoman.runtime.turn.search import translate_all
from dragoman_plugins.verifiers.rules import Rules
from tests.plugins.translators.test_neural import t5  # noqa: F401

TERMS = [
    Term("pressure", "en", "Druck"),
    Term("blood pressure", "en", "Blutdruck"),
    Term("IT", "en", "EDV"),
    Term("C++", "en"),
    Term("day ward", "en"),
    Term("Tylenol", "en", "Paracetamol"),
    Term("mg", "en", "g"),
    Term("血压", "zh", "blood pressure"),
]


@pytest.mark.parametrize(
    "text, lang, required",
    [
        ("Blood  Pressure, and pressure.", "en", ["Blutdruck", "Druck"]),
        ("Is it IT?", "en", ["EDV"]),
        ("Pressures in C++.", "en", ["Druck", "C++"]),
        ("A pressurised cabin.", "en", []),
        ("量血压吗", "zh", ["blood pressure"]),
        ("pressure", "de", []),
    ],
)
def test_terms_are_whole_words_and_the_longest_wins(text, lang, required):
    assert [each.required for each in occurrences(text, TERMS, lang)] == required


def test_a_later_entry_wins():
    [found] = occurrences("pressure", [*TERMS, Term("Pressure", "en", "Stress")], "en")
    assert found.required == "Stress"


@pytest.mark.parametrize(
    "source, translation, kind",
    [
        ("Go to the day ward.", "Gehen Sie zur day ward.", None),
        ("The day ward is closed.", "Day ward ist geschlossen.", None),
        ("Go to the day ward.", "Gehen Sie zur Tagesstation.", "glossary"),
        ("Do not go to the day ward.", "Gehen Sie zur day ward.", "negation"),
        ("Take Tylenol.", "Nehmen Sie Paracetamol.", None),
        ("Take 2 Tylenol.", "Nehmen Sie 3 Paracetamol.", "number"),
        ("Take 5 mg.", "Nehmen Sie 5 g.", "unit"),
        ("Check the pressure.", "Prüfen Sie den Drucker.", "glossary"),
        ("Pressure, pressure!", "Druck!", "glossary"),
    ],
)
def test_the_glossary_overrules_the_word_lists_but_changes_no_dose(source, translation, kind):
    found = GlossaryVerifier(Rules(), TERMS).verify(source, translation, "en", "de")
    assert kind in {mismatch.kind for mismatch in found} if kind else not found


def test_a_term_that_does_not_come_out_is_reported():
    def stubborn(texts, n):
        return [[Hypothesis("Prüfen Sie die Spannung.", 0)] for _ in texts]

    [found] = translate_all(stubborn, Rules(), ["Check the pressure."], "en", "de", glossary=TERMS)
    assert not found.text and "lacks the glossary's 'Druck' for 'pressure'" in found.problem


def test_a_real_model_gives_the_terms(t5):  # noqa: F811
    terms = [*TERMS, Term("waiting room", "en", "Wartebereich"), Term("nurse", "en", "Pflegekraft")]
    texts = {
        "The nurse is in the waiting room.": ["Pflegekraft", "Wartebereich"],
        "Please go to the day ward at 9.": ["day ward", "9"],
        "Do not take Tylenol.": ["Paracetamol"],
    }
    nbest = partial(t5.nbest, source="en", target="de")
    found = translate_all(nbest, Rules(), list(texts), "en", "de", glossary=terms)
    for verified, required in zip(found, texts.values(), strict=True):
        assert all(term in verified.text for term in required)


def test_a_code_stands_for_a_term_where_mt_replaces_a_name():
    def copies_codes(texts, n):
        words = (text.rstrip(".").split()[-1] for text in texts)
        return [[Hypothesis(f"Prüfen Sie den {w if w.isupper() else 'Puls'}.", 0)] for w in words]

    texts = ["Check the pressure."]
    [found] = translate_all(copies_codes, Rules(), texts, "en", "de", glossary=TERMS)
    assert found.text == "Prüfen Sie den Druck."


@pytest.mark.parametrize(
    ("term", "text", "applies"),
    [
        (Term("units", "en", "Abteilungen"), "Both units are closed.", True),
        (Term("units", "en", "Abteilungen"), "Give 12 units now.", False),
        (Term("two drops", "en", "zwei Tropfen"), "Use two drops.", True),
        (Term("two drops", "en", "zwei Tropfen"), "Use thirty-two drops.", False),
    ],
)
def test_a_term_never_overrules_a_quantity(term, text, applies):
    assert bool(occurrences(text, [term], "en", "de")) == applies


@pytest.mark.parametrize(
    ("term", "lang", "translation"),
    [
        ("صيدلية", "ar", "اذهب إلى الصيدلية."),
        ("аптека", "ru", "Идите в аптеку."),
    ],
)
def test_a_term_may_be_inflected_or_have_its_article(term, lang, translation):
    def kinds(term):
        verifier = GlossaryVerifier(Rules(), [Term("pharmacy", "en", term)])
        return [m.kind for m in verifier.verify("Go to the pharmacy.", translation, "en", lang)]

    assert kinds(term) == [] and "glossary" in kinds(term[::-1])


@pytest.mark.parametrize(
    ("term", "lang", "text", "is_found"),
    [
        ("tooth", "en", "Brush your teeth.", True),
        ("oximeter", "en", "We have oximeters.", True),
        ("diagnosis", "en", "Both diagnoses hold.", True),
        ("CT", "en", "You had CTs.", True),
        ("Zahn", "de", "Putzen Sie die Zähne.", True),
        ("Aufnahmearzt", "de", "Fragen Sie die Aufnahmeärzte.", True),
        ("ухо", "ru", "Болят уши.", True),
        ("see", "en", "He cut it with a saw.", False),
        ("leave", "en", "Raise your left arm.", False),
        ("new", "en", "Any news?", False),
    ],
)
def test_a_term_is_found_in_its_plural_but_not_in_another_word(term, lang, text, is_found):
    assert bool(occurrences(text, [Term(term, lang)], lang)) == is_found
