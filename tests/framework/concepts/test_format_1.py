"""A folder as 0.2.0 left it: reviewed, retrained, and corrected in `phrasebook.new.xlsx`."""

import shutil
from pathlib import Path

import pytest

import dragoman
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
from tests.framework.concepts.test_erasure import NAME, OWN, PRIVATE
from tests.samples import phrases

CORRECTED = "Wo genau tut es weh?", True


@pytest.fixture
def out(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "stored/format-1-reviews.zip", tmp_path)
    return tmp_path / "out"


def concepts(out):
    inventory = dragoman.load(out / "model").concepts.matcher.inventory
    assert inventory.concept_of[inventory.texts.index("you take two tablets daily")] == -1
    return {concept.wording: concept for concept in inventory.nonempty().values()}


@pytest.mark.parametrize("files", ["kept", "saved again", "lost"])
def test_its_reviews_outlast_retraining_and_its_old_workbooks(out, files):
    before = concepts(out)
    for path in out.glob("*.xlsx") if files != "kept" else ():
        Book(path).save() if files == "saved again" else path.unlink()
    assert review(out, out.parent / "untouched.xlsx") == 0
    assert repr(concepts(out)) == repr(before)
    notes = run(out, "k=6", "outliers=false", train=phrases() + PRIVATE[:2]).notes
    assert not any("onflict" in note for note in notes)
    after = concepts(out)
    assert after[ARM].dropped and after[OWN].approved and after["breathe in deeply"].approved
    assert said(out, HURT) == CORRECTED and "where is it sore" in after[HURT].paraphrases


def test_its_workbooks_take_new_edits_undo_old_ones_and_conflict(out, tmp_path):
    book = Book(out / "phrasebook.xlsx").set(ARM, "drop", "no")
    assert review(out, book.path) == 0
    assert not concepts(out)[ARM].dropped and said(out, HURT) == CORRECTED
    other = Book(tmp_path / "untouched.xlsx").delete(FEVER).set(HURT, "canonical", "Wo?")
    assert review(out, other.as_csv(tmp_path / "back.csv")) == 1
    assert concepts(out)[FEVER].dropped and said(out, HURT) == CORRECTED


def test_retraining_erases_from_its_reviews_and_makes_its_files_private(out):
    run(out)
    assert holding(out, NAME) == {"phrasebook.xlsx", "phrasebook.new.xlsx"}
    assert said(out, HURT) == CORRECTED and concepts(out)["breathe in deeply"].approved
    assert not [path for path in out.rglob("*") if path.stat().st_mode & 0o077]


def test_its_workbook_is_refused_by_a_model_in_another_language(out, tmp_path, capsys):
    french = {HURT: "Où avez-vous mal ?", FEVER: "Avez-vous de la fièvre ?"}
    french[ARM] = "Levez le bras gauche."
    train = [p | {"translation": french.get(p["label"])} for p in phrases()]
    run(other := tmp_path / "french", "translation_lang=fr", train=train)
    book = Book(out / "phrasebook.xlsx").set(FEVER, "approved", "yes").set(ARM, "approved", "yes")
    assert review(other, book.path) == 1
    assert "another language" in capsys.readouterr().err
