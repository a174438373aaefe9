import pytest

from dragoman.data import Dialog, Turn
from dragoman.errors import DragomanError
from dragoman_plugins.readers.text import PlainText


def test_blank_lines_part_dialogs(write):
    path = write("\nFront desk: Hi\nSpeaker 2:Yes: two\n \n\n[10:30] Guest :\nBye\n客：你好\n")
    assert PlainText().dialogs(path) == [
        Dialog("1", (Turn("Hi", "Front desk"), Turn("Yes: two", "Speaker 2"))),
        Dialog("2", (Turn("Bye", "Guest"), Turn("你好", "客"))),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "10:30",
        "at 10:30 today",
        "see https://example.org",
        "Well, this: no",
        "here is what I need:",
    ],
)
def test_a_turn_may_run_over_lines(write, line):
    [dialog] = PlainText().dialogs(write(f"A: So\n{line}\nB: Fine\n"))
    assert dialog.turns == (Turn(f"So {line}", "A"), Turn("Fine", "B"))


def test_without_speakers_each_line_is_a_turn(write):
    dialogs = PlainText().dialogs(write("Note: be early\nAt 10:30?\n\nYes\n"))
    assert [d.turns for d in dialogs] == [
        (Turn("Note: be early"), Turn("At 10:30?")),
        (Turn("Yes"),),
    ]


def test_a_doubtful_speaker_is_settled_by_the_option(write):
    path = write("A: So\nTwo things: tea\nand milk\nB: Fine\n")
    with pytest.raises(DragomanError, match=r"line 2: 'Two things' may be a speaker.*speakers"):
        PlainText().dialogs(path)
    [dialog] = PlainText(speakers=["a", "b"]).dialogs(path)
    assert dialog.turns == (Turn("So Two things: tea and milk", "A"), Turn("Fine", "B"))
    assert PlainText(speakers=[]).dialogs(path)[0].turns[0] == Turn("A: So")


@pytest.mark.parametrize("once", ["Night nurse", "Roth, Ines"])
def test_where_every_line_has_a_speaker_one_may_speak_once(write, said, once):
    turns = [("Doctor", "So."), ("Patient", "Yes."), (once, "Tea?"), ("Doctor", "Fine.")]
    path = write("".join(f"{name}: {text}\n" for name, text in turns))
    assert said(path, PlainText()) == [turns]
    assert [(u.speaker, u.text) for u in PlainText().utterances(path)] == turns


def test_a_dialog_starts_with_a_speaker(write):
    with pytest.raises(DragomanError, match="line 4: a dialog starts here without"):
        PlainText().dialogs(write("A: Hi\nB: So\n\nand more\nA: Fine\n"))


@pytest.mark.parametrize(
    "text",
    [
        "A: Hi.\n\nB: So\n\nthen.\n\n\nA: Bye.\n\nB: Yes.\n",
        "A: Hi. B: So then.\n\nA: Bye. B: Yes.\n",
    ],
    ids=["double-spaced", "a dialog to a line"],
)
def test_blocks_of_one_line_are_not_dialogs_of_one_turn(write, said, text):
    expected = [[("A", "Hi."), ("B", "So then.")], [("A", "Bye."), ("B", "Yes.")]]
    assert said(write(text), PlainText()) == expected
