"""`dragoman erase`. The texts are model-written, and the people are made up."""

import json
from pathlib import Path

import openpyxl
import pytest

import dragoman
from dragoman.cli import main
from dragoman.corpus.erasing import Person
from tests.framework.concepts.reviewers import holding
from tests.samples import write_jsonl

USUAL = [
    ("Do you have a ticket?", "Haben Sie eine Fahrkarte?"),
    ("Where is the platform?", "Wo ist der Bahnsteig?"),
    ("The office is closed.", "Das Büro ist geschlossen."),
    ("Please wait here.", "Bitte warten Sie hier."),
]
THEIRS = [
    ("Here you are, madam.", "Bitte sehr, Frau Löwenzahn."),
    ("Your gallstones are gone.", "Ihre Gallensteine sind weg."),
]
TRACES = "Löwenzahn", "wenzahn", "gallstones", "Gallensteine"
RUNS = {
    "interpreter": [["experiment=interpreter", "~translator", "k=2", "ablation=false"]],
    "halves": [
        ["k=2", "ablation=false"],
        ["experiment=concepts", "featurizer=tfidf", "k=4", "outliers=false"],
    ],
}


def dialog(pairs):
    return {"turns": [{"lang": "en", "text": a, "translation": b} for a, b in pairs]}


def record(session, time, text, translation="Ja."):
    said = {"speaker": None, "lang": "en", "text": text, "translation": translation}
    proposal = {"into": "de", "kind": "confirmed", "original": None}
    return {"time": f"2030-01-01T{time}:00+00:00", "session": session, **said, **proposal}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dragoman.cache.folder.cache_dir", lambda: tmp_path)
    dialogs = [dialog(USUAL[: 2 + n % 3] * (1 + n // 3)) for n in range(12)]
    write_jsonl(tmp_path / "dialogs.jsonl", [*dialogs, dialog(THEIRS + USUAL[:1])])
    records = [
        record(1, "09:00", "Good morning, Mrs LÖWENZAHN.", "Guten Morgen, Frau Löwenzahn."),
        record(2, "09:01", "Another visitor."),
        record(1, "09:02", "The gallstones hurt."),
        record(1, "15:00", "After a restart."),
    ]
    write_jsonl(tmp_path / "log", records)
    write_jsonl(tmp_path / "proposals", records[1:])


def train(name):
    for run in RUNS[name]:
        assert main(["run", *run, "corpus.train=dialogs.jsonl", "translation_lang=de"]) == 0


def kept(file):
    return [json.loads(line)["text"] for line in Path(file).read_text().splitlines()]


@pytest.mark.parametrize("name", RUNS)
def test_nothing_that_we_wrote_has_the_person(name, capsys):
    train(name)
    assert main(["proposals", "out/model", "log"]) == 0
    book = openpyxl.load_workbook("out/proposals.xlsx")
    for row in book.active.iter_rows(min_row=2):
        row[4].value = "yes"
    book.save("approved.xlsx")
    assert main(["review", "out/model", "approved.xlsx"]) == 0
    Path("nbest.sqlite").write_text("gallstones")
    assert all(holding(Path("out"), trace) for trace in TRACES[1:])
    corpus, command = Path("dialogs.jsonl").read_bytes(), ["erase", "out", "löwenzahn"]
    command += ["--log", "log", "--proposals", "proposals"]

    assert main([*command, "--dry-run"]) == 0 and len(kept("log")) == 4
    assert "out/phrasebook.xlsx" in capsys.readouterr().out
    assert main(command) == 0
    shown = capsys.readouterr().out.partition("Not reached")[2]
    assert not [file for trace in TRACES for file in holding(Path("out"), trace)]
    assert kept("log") == kept("proposals") == ["Another visitor.", "After a restart."]
    assert not Path("nbest.sqlite").exists() and Path("dialogs.jsonl").read_bytes() == corpus
    assert "dialogs.jsonl: the dialogs at line 13" in shown and "out/" not in shown
    model = dragoman.load("out/model")
    assert model.dialog_lms and model.session().translate("Another visitor.").approved


def test_what_cannot_be_reached_is_listed(capsys):
    train("interpreter")
    Path("out/notes.txt").write_text("Call Frau Löwenzahn.", "utf-8")
    Path("dialogs.jsonl").rename("moved.jsonl")
    assert main(["erase", "out/model", "Löwenzahn", "--log", "log"]) == 1
    shown, problem = capsys.readouterr()
    assert "could not be trained again" in problem and len(kept("log")) == 2
    assert all(place in shown for place in ["manifest.json", "notes.txt", "--proposals"])
    assert main(["erase", "out", "Löwenzahn", "--train", "moved.jsonl"]) == 0
    shown = capsys.readouterr().out
    assert "notes.txt" in shown and "manifest.json" not in shown


def test_a_part_of_the_name_that_stays_is_pointed_out(capsys):
    train("interpreter")
    assert main(["erase", "out", "Walburga", "Löwenzahn"]) == 0
    shown = capsys.readouterr().out
    assert "add --also Löwenzahn" in shown and "--also Walburga" not in shown


def test_another_file_is_not_taken_for_a_log(capsys):
    train("interpreter")
    before = Path("dialogs.jsonl").read_bytes()
    assert main(["erase", "out", "Löwenzahn", "--log", "dialogs.jsonl"]) == 1
    assert "did not write this file" in capsys.readouterr().err
    assert Path("dialogs.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    "name, has, lacks",
    [
        ("Ann Roe", "It is ANN  ROE's turn.", "Anne Roe"),
        ("Li", "señor li.", "la lista"),
        ("0171 5550", "Call 01715550.", "Call 017155501."),
        ("孙磊", "请坐孙磊先生", "孙先生"),
        ("خالد", "قلت لخالد", "مخالد"),
        ("김민수", "김민수님", "김민지"),
    ],
)
def test_a_name_is_found_as_it_is_written(name, has, lacks):
    assert Person([name]).is_named(has) and not Person([name]).is_named(lacks)
