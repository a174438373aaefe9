import pytest

import dragoman
from dragoman.cli import main
from tests.framework.concepts.reviewers import ARM, FEVER, HURT, Book, train


def take(book):
    assert main(["review", str(book.path.parent / "model"), str(book.path)]) == 0
    return dragoman.load(book.path.parent / "model")


@pytest.mark.parametrize("how", ["review", "retrain", "review, lose the file, retrain"])
def test_every_kind_of_edit_is_taken_and_kept(book, how, out):
    book.set(HURT, "canonical", "Wo schmerzt es?").set(HURT, "approved", "Yes")
    book.set(FEVER, "merge into", book.number(HURT)).set(ARM, "drop", "x")
    book.set("you take two tablets daily", "concept", None, "utterances")
    book.set("raise your left arm up", "concept", book.number(HURT), "utterances")
    edited = book.path.read_bytes()
    model = take(book) if "review" in how else None
    if "lose" in how:
        book.path.unlink()
    if "retrain" in how:
        for seed in (1, 2):
            model = train(out, [{"text": "is your belly sore"}] * 3, seed)
    assert "lose" in how or book.path.read_bytes() == edited

    session, inventory = model.session(), model.concepts.matcher.inventory
    found = session.translate(HURT)
    assert (found.text, found.approved) == ("Wo schmerzt es?", True)
    concept_of = dict(zip(inventory.texts, inventory.concept_of, strict=True))
    assert concept_of[FEVER] == concept_of["raise your left arm up"] == found.concept
    assert concept_of["you take two tablets daily"] == -1
    assert session.translate(ARM).route == "none"
    assert not session.translate("I am allergic to penicillin").approved


def test_a_reviewer_vouches_for_paraphrases_but_not_for_a_negation(book):
    allergic = "I am allergic to penicillin"
    vouched = "I am sensitive to penicillin\nI am not allergic to penicillin"
    session = take(book.set(allergic, "paraphrases", vouched)).session()
    assert [session.translate(text).route for text in vouched.splitlines()] == ["concept", "none"]


def test_a_reviewers_slip_is_named_and_serves_only_once_approved(book, capsys):
    dose, slip = "take two tablets daily", "Nehmen Sie zehn Tabletten täglich."
    result = take(book.set(dose, "canonical", slip)).session().translate(dose)
    assert result.text is None and "fails the check (number)" in result.problem
    assert "until it is approved" in capsys.readouterr().out
    assert take(book.set(dose, "approved", "yes")).session().translate(dose).text == slip


def test_an_edit_can_be_undone(book):
    assert take(book.set(ARM, "drop", "yes")).session().translate(ARM).route == "none"
    assert take(book.set(ARM, "drop", "no")).session().translate(ARM).route == "concept"


def test_a_deleted_row_is_a_dropped_concept(book):
    assert take(book.delete(ARM)).session().translate(ARM).route == "none"


def test_the_first_sheet_may_come_back_as_csv(book, out):
    book.path = book.set(HURT, "canonical", "Wo; genau?").as_csv(out / "reviewed.csv")
    model = take(book)
    assert model.session().translate(HURT).text == "Wo; genau?"
    assert len(model.concepts.reviews[0].edits) == 1


@pytest.mark.parametrize(
    ("text", "column", "value", "sheet", "message"),
    [
        (ARM, "approved", "maybe", "concepts", "yes or no"),
        (ARM, "merge into", 99, "concepts", "no concept 99"),
        (ARM, "merge into", "the first", "concepts", "must be a number"),
        (ARM, "concept", 77, "concepts", "not the one that it was written with"),
        (ARM, "concept", None, "utterances", "this represents concept"),
        ("raise your left arm up", "concept", 99, "utterances", "no concept 99"),
    ],
)
def test_a_broken_row_is_named_and_nothing_changes(
    book, capsys, text, column, value, sheet, message
):
    model, row = book.path.parent / "model", book.row(sheet, text)["concept"].row
    before = (model / "manifest.json").read_bytes()
    book.set(HURT, "canonical", "changed").set(text, column, value, sheet)
    assert main(["review", str(model), str(book.path)]) == 1
    error = capsys.readouterr().err
    assert f"{sheet}, row {row}:" in error and message in error
    with pytest.raises(dragoman.DragomanError, match=message):
        train(book.path.parent)
    assert (model / "manifest.json").read_bytes() == before


def test_users_text_stays_text_in_the_workbook_and_the_report(tmp_path):
    hostile = {"text": "=HYPERLINK(<b>1/2</b>)", "translation": "=HYPERLINK(<b>1/2</b>)"}
    train(tmp_path, [hostile] * 9)
    row = Book(tmp_path / "phrasebook.xlsx").row("concepts", hostile["text"])
    assert [row[name].data_type for name in ("representative", "canonical")] == ["s", "s"]
    assert row["canonical"].value == hostile["translation"]
    assert "&lt;b&gt;1/2" in (tmp_path / "report.html").read_text()
