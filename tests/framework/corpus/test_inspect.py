"""`dragoman inspect`, a run's line about its corpus, and the settings that both take."""

import re

import pytest

import dragoman
from dragoman.cli import main
from tests.needs import shared
from tests.samples import planted, write_jsonl

TABLE = """dialog;speaker;text;translation
1;Empfang;Guten Tag. Das macht 90 €.;Hello. That is €90.
1;Gast;Ein Zimmer für zwei.;A room for two.
2;empfang;Gut. Danke.;Good, thanks.
"""
CONCEPTS = ["experiment=concepts", "featurizer=tfidf", "k=1", "lang=de", "translation_lang=en"]
HOTEL = "1 dialog (6 turns, 2 speakers)"


@pytest.fixture
def inspect(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")

    def inspect(*arguments):
        status = main(["inspect", *map(str, arguments)])
        shown = capsys.readouterr()
        return shown.err if status else shown.out

    return inspect


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "desk.csv").write_text(TABLE, "utf-8")
    return path


def test_it_shows_the_reader_the_counts_the_speakers_and_the_first_turns(inspect, table):
    shown = inspect(table)
    assert "Read 2 dialogs (3 turns, 2 speakers) from desk.csv with reader=table." in shown
    assert "Speakers: Empfang (2); Gast (1)." in shown
    assert re.search(r"1 +Gast +Ein Zimmer für zwei\. +A room for two\.", shown)


def test_a_file_of_utterances_is_shown_as_such(inspect, tmp_path):
    (path := tmp_path / "lines.txt").write_text("Hello\n\x1b]0;Bye\n")
    shown = inspect(path)
    assert "Read 2 utterances (no speakers)" in shown and "experiment=concepts" in shown
    assert "\x1b" not in shown and "no such file" in inspect(tmp_path / "other.txt")


@pytest.mark.parametrize("name", ["desk.csv", "desk.txt"])
def test_the_advice_on_an_encoding_works(inspect, table, name):
    clean = inspect(path := table.rename(table.with_name(name)))
    path.write_bytes(TABLE.encode("cp1252"))
    [advice] = re.findall(r"line 2: .* as in (corpus\.encoding=\S+)\.", inspect(path))
    assert inspect(path, advice) == clean
    model = dragoman.run([*CONCEPTS, advice], train=path).model
    assert model.concepts.found.word_counts.words["für"] == 1
    path.write_bytes(TABLE.encode("utf-16"))
    assert inspect(path) == inspect(path, advice) == clean
    assert "no text encoding" in inspect(path, "corpus.encoding=hex")


def test_a_run_prints_one_line_whose_counts_add_up(tmp_path, capsys):
    write_jsonl(path := tmp_path / "calls.jsonl", dialogs := planted(30))
    assert main(["run", f"corpus.train={path}", "policy=static", "k=1", f"out={tmp_path}/o"]) == 0
    turns = sum(len(dialog["turns"]) for dialog in dialogs)
    assert [line for line in "".join(capsys.readouterr()).splitlines() if "train" in line] == [
        f"Read 30 dialogs ({turns} turns, 2 speakers) from calls.jsonl with reader=jsonl: "
        "24 train + 3 dev + 3 test."
    ]


def test_a_phrasebook_may_keep_one_speakers_sentences(table):
    result = dragoman.run([*CONCEPTS, "speaker=EMPFANG", "sentences=true"], train=table)
    inventory = result.model.concepts.found.inventory
    # The last has one sentence in translation, and so cannot be split.
    assert inventory.texts == ["Guten Tag.", "Das macht 90 €.", "Gut. Danke."]
    assert (
        inventory.canonicals().items()
        <= {
            "Guten Tag.": "Hello.",
            "Das macht 90 €.": "That is €90.",
            "Gut. Danke.": "Good, thanks.",
        }.items()
    )
    assert "2 train + 1 of other speakers. Training has them as 3" in result.corpus
    with pytest.raises(dragoman.DragomanError, match="Did you mean 'Gast'"):
        dragoman.run([*CONCEPTS, "speaker=Gats"], train=table)


def test_a_name_in_three_sentences_of_one_row_stays_rare():
    train = ["Zed is here. Zed is ill. Zed must wait.", "Who is next?"]
    model = dragoman.run([*CONCEPTS[:3], "sentences=true"], train=train).model
    assert model.concepts.found.word_counts.is_rare("zed")


@pytest.mark.slow
def test_an_interpreters_phrasebooks_take_the_same_settings():
    settings = ["experiment=interpreter", "~translator", "k=2", "ablation=false", "policy=static"]
    whole, staff = (
        dragoman.run([*settings, *more]).model.concepts.found.inventory.texts
        for more in (["concepts.sentences=false"], ["concepts.speaker=staff"])
    )
    assert "May I see your ticket?" in staff and len(staff) < 0.8 * len(whole)
    assert set(staff) - set(whole)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        *((name, HOTEL) for name in ["otter_export.txt", "zoom_saved_captions.txt", "nist.stm"]),
        *((name, HOTEL) for name in ["teams_docx_saved_as_text.txt", "whatsapp_android.txt"]),
        *((name, HOTEL) for name in ["zoom_name_with_company.vtt", "whisperx_segments.json"]),
        ("zoom_names_pronouns_comma.vtt", HOTEL),
        ("a_file_for_each_speaker", "2 dialogs (6 turns, 2 speakers)"),
        ("excel_tab_delimited_utf8.txt", "2 dialogs (4 turns, 2 speakers)"),
        ("excel_unicode_text.txt", "1 dialog (2 turns, 2 speakers)"),
        ("youtube_auto_blank_first_line.vtt", "1 dialog (1 turn, no speakers)"),
        ("memory.tmx", "memory=FILE"),
    ],
)
def test_files_that_were_misread(inspect, name, counts):
    assert counts in inspect(shared("cases/files") / name)
