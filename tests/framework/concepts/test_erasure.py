"""Retraining without someone's sentences leaves no trace of them in what the run writes."""

import pytest

import dragoman
from dragoman.review.erasure import Erasure
from tests.framework.concepts.reviewers import (
    ARM,
    FEVER,
    HURT,
    Book,
    holding,
    review,
    run,
    said,
)
from tests.samples import phrases

NAME = "Vestergaard"
OWN, ASKED = f"my name is Ingrid {NAME}", f"do you have a fever, Mrs {NAME}"
PRIVATE = [
    *[{"text": OWN, "translation": f"Mein Name ist Ingrid {NAME}."}] * 2,
    {"text": ASKED, "translation": f"Haben Sie Fieber, Frau {NAME}?"},
]


@pytest.fixture
def book(tmp_path):
    run(tmp_path, "k=6", "outliers=false", train=phrases() + PRIVATE)
    return Book(tmp_path / "phrasebook.xlsx").approve(FEVER, "Fiebern Sie?")


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: book.set(OWN, "approved", "yes"),
        lambda book: book.set(OWN, "drop", "yes"),
        lambda book: book.delete(OWN),
        lambda book: book.set(OWN, "representative", f"I am Ms {NAME.lower()}"),
        lambda book: book.set(OWN, "merge into", book.number(HURT)),
        lambda book: book.set(HURT, "merge into", book.number(OWN)),
        lambda book: book.set(ASKED, "concept", None, "utterances"),
        lambda book: book.set(ASKED, "concept", book.number(ARM), "utterances"),
        lambda book: book.set(FEVER, "paraphrases", f"any fever, Ms {NAME}"),
    ],
)
def test_no_edit_keeps_an_erased_name_and_the_others_stay(book, tmp_path, edit):
    assert review(tmp_path, edit(book).path) == 0
    run(tmp_path, "k=6", train=phrases() + PRIVATE)
    notes = run(tmp_path).notes
    assert holding(tmp_path, NAME) == {"phrasebook.xlsx"}  # the reviewer's own file
    assert any("phrasebook.xlsx still holds" in note for note in notes)
    for path in book.path, book.copy("again.xlsx").path, book.as_csv(tmp_path / "again.csv"):
        assert review(tmp_path, path) == 0
        assert not holding(tmp_path / "model", NAME)
    assert said(tmp_path, FEVER) == ("Fiebern Sie?", True)


@pytest.mark.parametrize(
    ("lang", "gone", "staying", "erased", "kept"),
    [
        ("en", "my name is ingrid stone", FEVER, "any fever, ms stone", "is it a high fever"),
        ("en", "Stone here", FEVER, "Stone, any fever?", "Any fever, Doctor?"),
        ("en", "he has Stone's hat", FEVER, "Stones Fieber", "Er hat Fieber."),
        ("ar", "اسمي منصور", "هل عندك حمى", "هل عندك حمى يا منصور", "هل عندك صداع"),
        ("zh", "我叫赵敏", "你发烧吗", "赵敏发烧吗", "你头疼吗"),
    ],
)
def test_a_word_of_the_erased_sentences_counts_in_any_case_and_script(
    lang, gone, staying, erased, kept
):
    erasure = Erasure([gone, staying], [staying], ["Sie hat Fieber."], [lang, "de"])
    assert erasure.kept([gone, staying, erased, kept]) == [staying, kept]


def test_an_older_runs_files_go_too(book, tmp_path):
    (tmp_path / "report.html").write_text("edited")
    run(tmp_path, "k=6", train=phrases() + PRIVATE)
    assert {"phrasebook.new.xlsx", "report.new.html"} <= holding(tmp_path, NAME)
    book.path.unlink()
    (tmp_path / "report.html").unlink()
    run(tmp_path)
    assert not holding(tmp_path, NAME) and said(tmp_path, FEVER) == ("Fiebern Sie?", True)


def test_what_a_reviewer_wrote_stays_and_edits_return_with_their_sentences(book, tmp_path):
    book.add("breathe in", "Atmen Sie ein.").approve(OWN, "Wie heißen Sie?")
    book.set(OWN, "representative", "what are you called").approve(ARM, "Linken Arm heben.")
    review(tmp_path, book.path)
    for _ in range(2):
        run(tmp_path, "k=4", "coverage=1", train=[p for p in phrases() if p["label"] != ARM])
    assert holding(tmp_path, NAME) == holding(tmp_path, "Linken") == {"phrasebook.xlsx"}
    assert said(tmp_path, "breathe in") == ("Atmen Sie ein.", True)
    wordings = {c.wording for c in run(tmp_path).model.concepts.matcher.inventory.concepts}
    assert "what are you called" in wordings and said(tmp_path, ARM) == ("Linken Arm heben.", True)


def test_a_respelled_corpus_erases_nothing(book, tmp_path):
    review(tmp_path, book.set(ARM, "drop", "yes").path)
    book.path.unlink()
    run(tmp_path, train=[p | {"text": p["text"].capitalize() + "."} for p in phrases()])
    assert said(tmp_path, FEVER) == ("Fiebern Sie?", True) and said(tmp_path, ARM)[0] is None


def test_another_corpus_altogether_does_not_wipe_the_reviews(book, tmp_path):
    review(tmp_path, book.path)
    with pytest.raises(dragoman.DragomanError, match="another corpus"):
        run(tmp_path, train=[f"a table for {n}" for n in range(9)])
    assert said(tmp_path, FEVER) == ("Fiebern Sie?", True)
