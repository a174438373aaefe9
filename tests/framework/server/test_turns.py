"""Turns with ids: repeating them, withdrawing them, and handing them to the reviewer."""

import shutil

import openpyxl
import pytest

import dragoman
from dragoman.cli import main
from dragoman.server.turn_log import TurnLog
from tests.framework.server.hosting import hosted, new_session
from tests.framework.server.visitors import GEPAECK, LUGGAGE, logged
from tests.samples import phrases, write_jsonl

ONE, TWO = "1" * 16, "2" * 16
CONFIRMED = {"feedback": {"kind": "confirmed"}}


def test_a_withdrawn_turn_was_never_observed(model):
    session, never = model.session(), model.session()
    session.observe("quokka fever", "a stranger")
    for each in session, never:
        each.observe("my luggage", "guest")
    session.withdraw(0)
    assert session.turns == never.turns and session.weights == never.weights
    assert session.next_words("my") == never.next_words("my")
    with pytest.raises(dragoman.DragomanError, match="no turn 1"):
        session.withdraw(1)


def test_a_turn_with_an_id_is_taken_once_and_can_be_withdrawn(model, tmp_path):
    with hosted(model, TurnLog(log := tmp_path / "log")) as http:
        path = new_session(http)

        def words():
            return http.post(f"{path}/next-words", json={"top": None}).json()

        fresh, turn = words(), {"text": f'quokka "id": "{TWO}"}}', "id": ONE}
        assert [http.post(f"{path}/observe", json=turn).json()["turns"] for _ in "12"] == [1, 1]
        assert "quokka" in words()
        http.delete(f"{path}/turns/{TWO}").raise_for_status()
        assert logged(log, "id") == [ONE]
        assert [http.delete(f"{path}/turns/{ONE}").json()["turns"] for _ in "12"] == [0, 0]
        assert words() == fresh and logged(log) == [] and log.stat().st_mode & 0o077 == 0
        assert http.post(f"{path}/observe", json={"text": "a", "id": "1"}).status_code == 422


@pytest.fixture
def trained(tmp_path):
    write_jsonl(corpus := tmp_path / "phrases.jsonl", phrases())
    run = ["run", "experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]
    run += [f"corpus.train={corpus}", f"out={tmp_path / 'out'}"]
    assert main(run) == 0
    return tmp_path / "out/model", run


def test_the_phrasebook_grows_only_by_what_the_reviewer_approves(trained, tmp_path, capsys):
    folder, run = trained
    hurt = {"text": "where does it hurt", "translation": "Wo tut es weh?"}
    turns = [
        {"text": "never confirmed", "translation": "nie"},
        *[{"text": LUGGAGE, "translation": GEPAECK} | CONFIRMED] * 2,
        hurt | {"feedback": {"kind": "chose", "original": "where does it not hurt"}},
        {"text": "=my name is Zed"} | CONFIRMED,
        {"text": "Hallo", "lang": "de"} | CONFIRMED,
    ]
    with hosted(dragoman.load(folder), None, TurnLog(file := tmp_path / "proposals")) as http:
        path = new_session(http)
        for turn in turns:
            http.post(f"{path}/observe", json=turn).raise_for_status()
    assert main(["proposals", str(folder), str(file)]) == 0
    assert "to review: 4. Reviewed before: 0. In a direction that has no phrasebook: 1" in (
        capsys.readouterr().out
    )
    assert main(["review", str(folder), str(file)]) == 1
    assert "`dragoman proposals` makes it a workbook" in capsys.readouterr().err
    book = openpyxl.load_workbook(sheet := folder.parent / "proposals.xlsx")
    rows = {row[2].value: row for row in book.active.iter_rows(min_row=2)}
    assert list(rows) == [LUGGAGE, hurt["text"], "where does it not hurt", "=my name is Zed"]
    assert [row[5].value for row in rows.values()] == [2, 1, 1, 1]
    assert "negation" in rows["where does it not hurt"][7].value
    assert rows["=my name is Zed"][2].data_type == "s"

    def served(text):
        result = dragoman.load(folder).session().translate(text)
        return result.text, result.approved

    assert main(["review", str(folder), str(sheet)]) == 0
    assert (served(LUGGAGE), served(hurt["text"])) == ((None, False), ("Wo tut es weh?", False))
    rows[LUGGAGE][3].value = better = "Mein Gepäck steht in der Lobby."
    rows[LUGGAGE][4].value = rows[hurt["text"]][4].value = "yes"
    book.save(sheet)
    shutil.copy(sheet, old := tmp_path / "old.xlsx")
    for command in ["review", str(folder), str(sheet)], ["review", str(folder), str(old)], run:
        assert main(command) == 0
        assert (served(LUGGAGE), served(hurt["text"])) == ((better, True), ("Wo tut es weh?", True))
        assert served("where does it not hurt")[0] is None
        assert b"Zed" not in (folder / "manifest.json").read_bytes()
    rows[LUGGAGE][3].value = GEPAECK
    book.save(old)
    capsys.readouterr()
    assert (
        main(["review", str(folder), str(old)]) == main(["proposals", str(folder), str(file)]) == 0
    )
    shown = capsys.readouterr().out
    assert "a review has decided this sentence" in shown and "Reviewed before: 2" in shown
    assert served(LUGGAGE) == (better, True)


def test_another_file_is_no_file_of_proposals(trained, tmp_path, capsys):
    assert main(["proposals", str(trained[0]), str(tmp_path / "phrases.jsonl")]) == 1
    assert "line 1: this is no proposal" in capsys.readouterr().err
