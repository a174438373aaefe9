"""What a run keeps of the model in `out`, what it refuses, and runs and reviews at one time."""

import os
import subprocess
import sys

import pytest

import dragoman
from dragoman.experiments import phrasebooks
from tests.framework.concepts.reviewers import (
    ALLERGIC,
    ARM,
    CONCEPTS,
    FEVER,
    HURT,
    Book,
    holding,
    review,
    run,
    said,
)
from tests.samples import phrases, planted, write_jsonl

LMS = ["policy=static", "k=2", "lm.order=2", "ablation=false"]
APPROVED = "Wo schmerzt es?", True
FRENCH = {
    HURT: "Où avez-vous mal ?",
    FEVER: "Avez-vous de la fièvre ?",
    ARM: "Levez le bras gauche.",
}
IN_FRENCH = [p | {"translation": FRENCH.get(p["label"])} for p in phrases()]
REVERSED = [{"text": p["translation"], "translation": p["text"]} for p in phrases()]


def approve(out):
    return Book(out / "phrasebook.xlsx").approve(HURT, APPROVED[0]).path


def snapshot(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def dialogs():
    turns = [{"text": p["text"], "translation": p["translation"]} for p in phrases()]
    return [{"turns": [turn | {"lang": "en"} for turn in turns[n::4]]} for n in [0, 1, 2, 3] * 3]


@pytest.mark.parametrize("taken", [True, False])
@pytest.mark.parametrize(
    ("first", "overrides", "train"),
    [
        ("de", ["translation_lang=fr"], IN_FRENCH),
        ("de", [], IN_FRENCH),
        ("und", ["translation_lang=fr"], IN_FRENCH),
        ("und", ["translation_lang=und"], IN_FRENCH),
        ("de", ["lang=de", "translation_lang=en"], REVERSED),
        ("de", [], REVERSED),
        ("sr-Latn", ["translation_lang=sr-Cyrl"], phrases()),
    ],
)
def test_a_reviewed_model_refuses_other_languages(tmp_path, taken, first, overrides, train):
    run(tmp_path, f"translation_lang={first}")
    path = approve(tmp_path)
    assert not taken or review(tmp_path, path) == 0
    before = snapshot(tmp_path)
    with pytest.raises(dragoman.DragomanError, match=r"translates|language|corpus|sentences"):
        run(tmp_path, *overrides, train=train)
    assert snapshot(tmp_path) == before


def test_a_region_is_no_other_language_and_an_unreviewed_model_may_be_replaced(tmp_path):
    run(tmp_path, "translation_lang=fr", train=IN_FRENCH)
    run(tmp_path)
    review(tmp_path, approve(tmp_path))
    run(tmp_path, "translation_lang=de-at")
    assert said(tmp_path, HURT) == APPROVED


def test_a_model_refuses_a_phrasebook_or_a_half_in_other_languages(tmp_path, capsys):
    run(german := tmp_path / "de")
    run(french := tmp_path / "fr", "translation_lang=fr", train=IN_FRENCH)
    dragoman.run([*LMS, f"out={tmp_path}/xx"], train=planted(9, bilingual=True))
    before = snapshot(tmp_path / "de"), snapshot(tmp_path / "xx")
    assert review(german, approve(french)) == 1
    assert "into 'fr', and the model from 'en' into 'de'" in capsys.readouterr().err
    with pytest.raises(dragoman.DragomanError, match="one pair of languages"):
        dragoman.run([*LMS, f"out={german}"], train=planted(9, bilingual=True))
    with pytest.raises(dragoman.DragomanError, match="one pair of languages"):
        run(tmp_path / "xx")
    assert (snapshot(tmp_path / "de"), snapshot(tmp_path / "xx")) == before


def test_concepts_take_each_turn_in_its_own_language(tmp_path):
    corpus = dialogs()
    for turn in (turn for dialog in corpus for turn in dialog["turns"] if "arm" in turn["text"]):
        turn |= {"lang": "de", "text": turn["translation"], "translation": turn["text"]}
    path = write_jsonl(tmp_path / "dialogs.jsonl", corpus)
    model = run("null", "translation_lang=und", train=path).model
    assert model.languages == ["en", "de"]
    assert model.session().translate(ARM).text == "Heben Sie den linken Arm."
    with pytest.raises(dragoman.DragomanError, match="needs two languages"):
        run("null", "translation_lang=fr", train=path)


@pytest.mark.slow
def test_the_demo_gives_way_to_a_real_model_but_never_replaces_one(tmp_path):
    demo = ["experiment=concepts", "featurizer=tfidf", "k=5", f"out={tmp_path}"]
    dragoman.run(demo)
    dragoman.run(demo)
    assert not dragoman.run([*LMS, f"out={tmp_path}"], train=planted(9, 0, True)).model.concepts
    before = snapshot(tmp_path)
    for overrides in demo, [*LMS, f"out={tmp_path}"]:
        with pytest.raises(dragoman.DragomanError, match="trains on the demo"):
            dragoman.run(overrides)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("retrained", [CONCEPTS, [*LMS, "translation_lang=de"]])
def test_retraining_one_half_erases_from_the_other_too(tmp_path, retrained):
    private = {"turns": [{"lang": "en", "text": "I am Vestergaard", "translation": "Vestergaard"}]}
    full, out = write_jsonl(tmp_path / "all.jsonl", dialogs() + [private] * 4), tmp_path / "out"
    dragoman.run([*LMS, "translation_lang=de", f"out={out}"], train=full)
    assert any("still hold" in note for note in run(out, train=full).notes)
    mine = Book(out / "phrasebook.xlsx").copy("../mine.xlsx").approve(HURT, APPROVED[0])
    assert review(out, mine.path) == 0 and holding(out, "Vestergaard")
    dragoman.run([*retrained, f"out={out}"], train=write_jsonl(tmp_path / "less.jsonl", dialogs()))
    assert not holding(out, "Vestergaard") and said(out, HURT) == APPROVED
    assert dragoman.load(out / "model").session().score("fever")


def test_a_review_or_a_half_that_arrives_during_a_run_is_kept(tmp_path, monkeypatch):
    run(tmp_path)
    mine = Book(tmp_path / "phrasebook.xlsx").copy("mine.xlsx").approve(HURT, APPROVED[0])
    discover, meanwhile = phrasebooks.discover, [mine.path]

    def interrupted(*args):
        while meanwhile:
            assert review(tmp_path, meanwhile.pop()) == 0
            dragoman.run([*LMS, f"out={tmp_path}"], train=planted(9))
        return discover(*args)

    monkeypatch.setattr(phrasebooks, "discover", interrupted)
    assert run(tmp_path, "seed=1").model.dialog_lms and said(tmp_path, HURT) == APPROVED
    assert Book(tmp_path / "phrasebook.xlsx").row("concepts", HURT)["approved"].value == "yes"


@pytest.mark.slow
def test_processes_at_once_lose_no_review_and_no_half(tmp_path):
    out, texts = tmp_path / "out", [HURT, FEVER, ALLERGIC]
    run(out)
    files = [
        write_jsonl(tmp_path / n, r) for n, r in [("a.jsonl", phrases()), ("b.jsonl", planted(9))]
    ]
    commands = [
        ["run", *overrides, f"corpus.train={file}", f"out={out}"]
        for overrides, file in zip([CONCEPTS, LMS], files, strict=True)
    ]
    for n, text in enumerate(texts):
        book = Book(out / "phrasebook.xlsx").copy(f"../{n}.xlsx").approve(text, f"Satz {n}")
        commands.append(["review", out / "model", book.path])
    processes = [subprocess.Popen([sys.executable, "-m", "dragoman", *each]) for each in commands]
    assert [process.wait() for process in processes] == [0] * 5
    assert [said(out, text) for text in texts] == [(f"Satz {n}", True) for n in range(3)]
    assert dragoman.load(out / "model").dialog_lms


def test_all_that_is_written_is_the_owners_alone_and_the_users_folder_keeps_its_mode(tmp_path):
    umask = os.umask(0)
    try:
        (mine := tmp_path / "mine").mkdir()
        run(out := mine / "deep/out")
        run(mine)
        review(out, Book(out / "phrasebook.xlsx").copy(tmp_path / "a.xlsx").delete(ARM).path)
    finally:
        os.umask(umask)
    assert mine.stat().st_mode & 0o777 == 0o777
    assert {path.stat().st_mode & 0o777 for path in mine.rglob("*")} == {0o600, 0o700}
