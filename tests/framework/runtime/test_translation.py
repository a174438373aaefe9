"""Everything that a session says has been approved by a person, or has passed the check."""

from dataclasses import replace

import pytest

import dragoman
from dragoman.data import Hypothesis
from dragoman.runtime.turn.pipeline import MAX_CHARACTERS
from dragoman.runtime.turn.search import translate_all
from dragoman_plugins.translators.nbest_file import NbestFile
from dragoman_plugins.verifiers.rules import Rules
from tests.plugins.translators.test_neural import t5  # noqa: F401
from tests.samples import phrases

CONCEPTS = ["experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]


@pytest.fixture(scope="module")
def model():
    return dragoman.run(CONCEPTS, train=phrases()).model


@pytest.fixture
def with_lists(model, tmp_path):
    """A session whose translator has these hypotheses for this text."""

    def session(text, *hypotheses):
        lines = (f"0 ||| {h} ||| 0 ||| {-n}\n" for n, h in enumerate(hypotheses))
        (tmp_path / "lists").write_text("".join(lines), encoding="utf-8")
        (tmp_path / "source").write_text(text, encoding="utf-8")
        files = [f"translator.path={tmp_path}/lists", f"translator.source={tmp_path}/source"]
        return model.using(["translator=nbest_file", *files]).session()

    return session


def test_the_best_hypothesis_that_passes_is_said(with_lists):
    session = with_lists("give 40 µg", "Geben Sie 40 g.", "Geben Sie 40 µg.", "Gib 40 µg.")
    result = session.translate("give 40 µg")
    assert (result.text, result.route) == ("Geben Sie 40 µg.", "mt")
    assert result.draft is result.problem is None


def test_if_none_passes_there_is_a_draft_and_a_problem(with_lists):
    result = with_lists("Give 40 µg.", "Geben Sie 40 g.", "Geben Sie 4 µg.").translate(
        "Give 40 µg."
    )
    assert (result.text, result.route, result.draft) == (None, "none", "Geben Sie 40 g.")
    assert "'40 g' for '40 μg'" in result.problem


@pytest.mark.parametrize("text", ["", " ", "😀", "Unheard of.", "a " * MAX_CHARACTERS])
def test_no_text_always_has_a_problem(model, with_lists, text):
    for session in model.session(), with_lists("Hello.", "Hallo."):
        result = session.translate(text)
        assert result.text is None and result.problem.strip()


def test_a_translator_that_fails_gives_a_problem(with_lists, monkeypatch):
    monkeypatch.setattr(NbestFile, "nbest", lambda *_: 1 / 0)
    result = with_lists("Hello.", "Hallo.").translate("Hello.")
    assert result.text is None and "ZeroDivisionError" in result.problem


@pytest.mark.parametrize("approved", [False, True])
def test_a_stored_translation_is_checked_unless_it_is_approved(approved):
    """Release 0.2.0 stored canonicals unchecked."""
    model = dragoman.run(CONCEPTS, train=phrases()).model
    concepts = model.concepts.matcher.inventory.concepts
    number = model.session().translate("take two tablets daily").concept
    wrong = "Nehmen Sie zehn Tabletten täglich."
    concepts[number] = replace(concepts[number], canonical=wrong, approved=approved)
    result = model.session().translate("take two tablets daily")
    assert result.text == (wrong if approved else None)
    assert (wrong in [suggestion.text for suggestion in result.suggestions]) == approved


def test_an_approval_does_not_cover_a_paraphrase_that_names_another_drug():
    model = dragoman.run([*CONCEPTS, "coverage=1"], train=phrases()).model
    concepts = model.concepts.matcher.inventory.concepts
    number = model.session().translate("I am allergic to penicillin").concept
    same, other = "I am rather allergic to penicillin", "I am allergic to codeine"
    concepts[number] = replace(concepts[number], approved=True, paraphrases=[same, other])
    assert model.session().translate(same).route == "concept"
    result = model.session().translate(other)
    assert result.in_scope and result.text is None


def test_a_region_reaches_the_models_language(model):
    assert model.session().translate("where does it hurt", lang="en-GB").text == "Wo tut es weh?"


def test_a_wider_beam_is_asked_only_for_what_failed():
    asked = []

    def nbest(texts, n):
        asked.append((texts, n))
        found = [Hypothesis(f"Zimmer {number}.", -number) for number in range(1, n + 1)]
        return [found for _ in texts]

    results = translate_all(nbest, Rules(), ["Room 2.", "Room 7.", "Room 2."], "en", "de")
    assert [result.text for result in results] == ["Zimmer 2.", "Zimmer 7.", "Zimmer 2."]
    assert asked == [(["Room 2.", "Room 7."], 4), (["Room 7.", "room 7."], 12)]


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("Inject 40 µg.", "40 Mikrogramm"),
        ("He is one hundred and six years old.", "106"),
        ("Please call Mrs. Dvořák.", "Dvořák"),
        ("The ticket costs ₩900.", "₩900"),
        ("Take 2½ tablets.", "2,5"),
    ],
)
def test_a_real_model_keeps_what_it_has_no_piece_for(model, t5, text, wanted):  # noqa: F811
    assert wanted in model.using(["translator=neural"]).session().translate(text).text
