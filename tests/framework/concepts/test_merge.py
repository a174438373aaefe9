"""No copy, older workbook or second reviewer undoes a review."""

import random
import shutil

import pytest

import dragoman
from tests.framework.concepts.reviewers import (
    ALLERGIC,
    ARM,
    FEVER,
    HURT,
    Book,
    review,
    run,
    said,
    train,
)

FIRST, SECOND = "Wo schmerzt es?", "Wo haben Sie Schmerzen?"
STORED_ARM = "Heben Sie den linken Arm."
ARM_UP = "raise your left arm up"


def state(out):
    """Each text's concept, whatever its number."""
    inventory = dragoman.load(out / "model").concepts.matcher.inventory
    concepts = [inventory.concepts[n] if n >= 0 else None for n in inventory.concept_of]
    return {text: repr(concept) for text, concept in zip(inventory.texts, concepts, strict=True)}


@pytest.mark.parametrize("backup", ["before", "saved again", "after"])
def test_a_backup_undoes_nothing_and_redoes_nothing(book, out, backup):
    if backup == "before":
        shutil.copy(book.path, out / "phrasebook_backup.xlsx")
    kept = book.copy("phrasebook_backup.xlsx") if backup == "saved again" else None
    assert review(out, book.set(ARM, "drop", "yes").approve(HURT, FIRST).path) == 0
    kept = book.copy("phrasebook_backup.xlsx") if backup == "after" else kept
    if kept:
        kept.save()
    train(out)
    assert review(out, out / "phrasebook_backup.xlsx") == 0
    assert (said(out, ARM), said(out, HURT)) == ((None, False), (FIRST, True))
    assert review(out, book.set(ARM, "drop", "no").path) == 0
    train(out)
    assert (said(out, ARM), said(out, HURT)) == ((STORED_ARM, False), (FIRST, True))


def test_a_backup_that_is_put_back_undoes_nothing(book, out):
    written = book.path.read_bytes()
    review(out, book.approve(HURT, FIRST).path)
    train(out)
    book.path.write_bytes(written)
    assert review(out, book.path) == 0
    assert said(out, HURT) == (FIRST, True)


@pytest.mark.parametrize("how", ["review", "retrain", "one name"])
def test_two_reviewers_edits_both_hold(book, out, how):
    one = book.copy("phrasebook_1.xlsx").approve(HURT, FIRST)
    two = book.copy("phrasebook_2.xlsx").set(ARM, "drop", "yes")
    for each in (one, two) if how != "retrain" else ():
        path = shutil.copy(each.path, out / "returned.xlsx") if how == "one name" else each.path
        assert review(out, path) == 0
    train(out)
    assert (said(out, ARM), said(out, HURT)) == ((None, False), (FIRST, True))


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: book.approve(HURT, SECOND),
        lambda book: book.set(HURT, "approved", "yes"),
        lambda book: book.set(HURT, "representative", "where is it sore"),
        lambda book: book.set(HURT, "drop", "yes"),
        lambda book: book.delete(HURT),
        lambda book: book.set(HURT, "merge into", book.number(FEVER)),
    ],
)
def test_a_conflict_is_named_and_the_rest_is_taken(book, out, capsys, edit):
    two = edit(book.copy("two/phrasebook.xlsx").set(ARM, "drop", "yes"))
    assert review(out, book.copy("one/phrasebook.xlsx").approve(HURT, FIRST).path) == 0
    for _ in range(2):
        assert review(out, two.path) == 1
        error = capsys.readouterr().err
        assert "conflict" in error and FIRST in error and str(two.path) in error
    assert (said(out, ARM), said(out, HURT)) == ((None, False), (FIRST, True))
    assert any("conflict with another review: 1" in note for note in run(out).notes)
    assert "Conflict" in Book(book.path).row("concepts", HURT)["problem"].value


@pytest.mark.parametrize(("how", "expected"), [("file", SECOND), ("model", FIRST), (None, "Wo?")])
def test_a_conflict_is_settled_for_good(book, out, how, expected):
    one = book.copy("phrasebook_1.xlsx").approve(HURT, FIRST)
    two = book.copy("phrasebook_2.xlsx").approve(HURT, SECOND)
    assert any(SECOND in note and "Conflict" in note for note in run(out).notes)
    if how:
        assert review(out, two.path, "--prefer", how) == 0
    else:
        assert review(out, Book(book.path).set(HURT, "canonical", "Wo?").path) == 0
    assert review(out, one.path) == review(out, two.path) == 0
    assert not any("onflict" in note for note in run(out).notes)
    assert said(out, HURT) == (expected, True)


def test_an_approval_never_passes_to_words_that_its_reviewer_did_not_see(book, out):
    review(out, book.copy("one.xlsx").set(HURT, "canonical", FIRST).path)
    assert review(out, book.copy("two.xlsx").set(HURT, "approved", "yes").path) == 1
    assert said(out, HURT) == (FIRST, False)
    assert review(out, book.copy("three.xlsx").approve(HURT, FIRST).path) == 0
    assert said(out, HURT) == (FIRST, True)


def test_merges_in_a_circle_and_two_homes_for_an_utterance_conflict(book, out, capsys):
    for name, source, target, status in [("one", HURT, FEVER, 0), ("two", FEVER, HURT, 1)]:
        each = book.copy(f"{name}.xlsx").set(source, "merge into", book.number(target))
        each.set(ARM_UP, "concept", None if status else book.number(ALLERGIC), "utterances")
        assert review(out, each.path) == status
    assert capsys.readouterr().err.count("but another review") == 2
    now = state(out)
    assert now[HURT] == now[FEVER] and "Fieber" in now[HURT] and now[ARM_UP] == now[ALLERGIC]


def test_every_kind_of_edit_can_be_undone(book, out):
    before, blank = state(out), book.copy("blank.xlsx")
    book.approve(HURT, FIRST).set(FEVER, "merge into", book.number(HURT))
    book.set(ALLERGIC, "paraphrases", "penicillin makes me ill").add("breathe in", "Einatmen.")
    book.set("you take two tablets daily", "concept", None, "utterances")
    book.set(ARM_UP, "concept", book.number(HURT), "utterances").delete(ARM)
    assert review(out, book.set(HURT, "representative", "where is it sore").path) == 0
    assert all(now != before.get(text) for text, now in state(out).items())
    assert review(out, shutil.copy(blank.path, book.path)) == 0
    assert state(out) == before


def test_one_reviewer_cannot_undo_what_another_decided_too(book, out):
    one = book.copy("one.xlsx").set(ARM, "drop", "yes")
    two = book.copy("two.xlsx").set(ARM, "drop", "yes").approve(HURT, FIRST)
    assert review(out, one.path) == review(out, two.path) == 0
    assert review(out, one.set(ARM, "drop", "no").path) == 1
    assert said(out, ARM) == (None, False)
    assert review(out, two.set(ARM, "drop", "no").path) == 0
    assert said(out, ARM) == (STORED_ARM, False)


def test_an_old_workbook_does_not_undo_a_later_correction(book, out):
    review(out, book.approve(HURT, FIRST).path)
    train(out, seed=1)
    assert review(out, Book(out / "phrasebook.new.xlsx").set(HURT, "canonical", SECOND).path) == 0
    book.set(ARM, "drop", "yes")
    train(out, seed=2)
    assert review(out, book.path) == review(out, book.copy("again.xlsx").path) == 0
    assert (said(out, ARM), said(out, HURT)) == ((None, False), (SECOND, True))


def test_rows_that_are_deleted_from_a_csv_are_dropped(book, out, tmp_path):
    path = book.copy("work.xlsx").delete(ARM).delete(FEVER).as_csv(tmp_path / "back.csv")
    train(out, [{"text": "is your belly sore"}] * 3, seed=1)
    assert review(out, path) == 0
    assert [said(out, text)[0] for text in (ARM, FEVER, HURT)] == [None, None, "Wo tut es weh?"]


def test_a_search_and_replace_that_reaches_the_hidden_columns_is_still_an_edit(book, out):
    for cell in (cell for row in book.book["concepts"].rows for cell in row):
        if isinstance(cell.value, str):
            cell.value = cell.value.replace("raise", "lift")
    assert review(out, book.save().path) == 0
    assert "wording='lift your left arm'" in state(out)[ARM]


def test_a_sheet_that_no_run_can_read_is_named_and_a_renamed_copy_is_taken(book, out):
    (out / "phrasebook.ods").write_bytes(b"PK\x03\x04")
    (out / "~$phrasebook.xlsx").write_bytes(b"a lock")
    book.copy("Copy of Phrasebook.XLSX").approve(HURT, FIRST)
    [note] = [note for note in run(out).notes if "No edit was taken" in note]
    assert "phrasebook.ods" in note and ".xlsx" in note
    assert said(out, HURT) == (FIRST, True)


def test_a_later_phrasebook_brings_earlier_decisions_to_a_new_model(book, out, tmp_path):
    book.approve(HURT, FIRST).set(ARM, "drop", "yes")
    train(out)
    run(other := tmp_path / "other", f"phrasebook={out}/phrasebook.new.xlsx")
    assert (said(other, ARM), said(other, HURT)) == ((None, False), (FIRST, True))


def test_a_program_that_reviews_and_saves_keeps_what_came_in_between(book, out):
    model = dragoman.load(out / "model").reviewed(book.copy("one.xlsx").approve(HURT, FIRST).path)
    review(out, book.set(ARM, "drop", "yes").path)
    model.save(out / "model")
    assert (said(out, ARM), said(out, HURT)) == ((None, False), (FIRST, True))


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_order_each_row_is_as_its_one_reviewer_last_left_it(book, out, seed):
    rng = random.Random(seed)
    copies = {text: book.copy(f"phrasebook_{n}.xlsx") for n, text in enumerate([HURT, FEVER, ARM])}
    for step in range(14):
        text, copy = rng.choice(list(copies.items()))
        column = rng.choice(["canonical", "approved", "drop"])
        copy.set(
            text, column, f"Satz {step}" if column == "canonical" else rng.choice(["yes", "no"])
        )
        if (action := rng.random()) < 0.2:
            train(out, seed=step)
        elif action < 0.8:
            assert review(out, rng.choice(list(copies.values())).path) == 0
    concepts = {c.wording: c for c in train(out).concepts.matcher.inventory.nonempty().values()}
    for text, copy in copies.items():
        row, c = {k: cell.value for k, cell in copy.row("concepts", text).items()}, concepts[text]
        flags = [row[column] == "yes" for column in ("approved", "drop")]
        assert [c.canonical, c.approved, c.dropped] == [row["canonical"], *flags]
