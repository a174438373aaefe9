import csv

import pytest

from dragoman.errors import DragomanError
from dragoman_plugins.readers import Table

DIALOGS = [
    [
        ("Dr. Lee", "Where, and when?"),
        ("Patient", "At 10:30. One thing: no pills."),
        ("Dr. Lee", "Oh."),
    ],
    [("Dr. Lee", "Say “ah”."), ("Patient", "Ah.")],
]


@pytest.fixture
def table(tmp_path):
    def table(*rows):
        with open(path := tmp_path / "table.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return path

    return table


@pytest.mark.parametrize("between", ["\n", "\r\n\r\n", " ", "\\n", "<br>", " | "])
@pytest.mark.parametrize(
    "header",
    [
        ["text"],
        ["dialog"],
        ["id", "Dialogue"],
        ["dialog", "transcript"],
        ["chat_id", "conversation"],
    ],
)
def test_a_cell_may_hold_a_dialog(table, said, header, between):
    cells = [between.join(f"{name}: {text}" for name, text in turns) for turns in DIALOGS]
    path = table(header, *([n, cell][-len(header) :] for n, cell in enumerate(cells)))
    assert said(path) == DIALOGS
    assert [u.text for u in Table().utterances(path)] == [t for d in DIALOGS for _, t in d]


def test_turns_on_one_line_need_no_full_stops(table, said):
    path = table(["text"], ["Speaker 1: hi there Speaker 2: hello Speaker 1: bye"])
    assert said(path) == [[("Speaker 1", "hi there"), ("Speaker 2", "hello"), ("Speaker 1", "bye")]]


def test_a_rare_name_within_a_line_is_settled_by_the_option(table, said):
    path = table(["text"], ["A: Hi. B: Yes."], ["A: So. B: No."], ["A: Go. Time: noon. B: Yes."])
    with pytest.raises(DragomanError, match=r"line 4: 'Time' may be a speaker.*reader.speakers"):
        said(path)
    assert said(path, Table(speakers=["A", "B"]))[2] == [("A", "Go. Time: noon."), ("B", "Yes.")]


def test_a_cell_may_start_with_its_speaker(table, said):
    path = table(["dialog", "text"], [1, "A: Hi"], [1, "B: Yes"], [1, "A: So"])
    assert said(path) == [[("A", "Hi"), ("B", "Yes"), ("A", "So")]]
    assert said(path, Table(speakers=[]))[0][0] == (None, "A: Hi")


def test_a_speaker_column_leaves_colons_alone(table, said):
    text = "Name: Lee\nRoom: 4"
    path = table(["dialog", "speaker", "text"], [1, "A", text], [1, "B", text])
    assert said(path) == [[("A", "Name: Lee Room: 4"), ("B", "Name: Lee Room: 4")]]


def test_a_translated_dialog_is_paired_turn_by_turn(table):
    header, text = ["text", "translation", "label"], "Doctor: Hi\nGuest: Yes"
    [dialog] = Table().dialogs(table(header, [text, "Arzt: Hallo\nGast: Ja", "visit"]))
    assert ([t.translation for t in dialog.turns], dialog.label) == (["Hallo", "Ja"], "visit")
    with pytest.raises(DragomanError, match="line 2: the text has 2 turns"):
        Table().dialogs(table(header, [text, "Hallo. Ja", ""]))


@pytest.mark.parametrize(
    "text",
    [
        'id,chat\n1,"**A:** Cost?\n**B**: $1,000"\n',
        'id,chat,\n1,"A: Cost?\nB: $1,000",\n',
        'id, chat\n1, "**A:** Cost? **B:** $1,000"\n',
    ],
)
def test_commas_and_bold_names_do_not_mislead(write, said, text):
    assert said(write(text), Table()) == [[("A", "Cost?"), ("B", "$1,000")]]
