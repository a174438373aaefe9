import pytest

from dragoman.data import Dialog, Turn
from dragoman.errors import DragomanError
from dragoman_plugins.readers.table import Table


def test_rows_are_grouped_by_dialog(write):
    path = write("dialog,speaker,text,lang,label\nb,A,Hi,EN,\na,,Yes,,\nb,B,Hallo,de,hotel\n")
    assert Table().dialogs(path) == [
        Dialog("b", (Turn("Hi", "A", "en"), Turn("Hallo", "B", "de")), "hotel"),
        Dialog("a", (Turn("Yes"),)),
    ]


def test_columns_are_options(write):
    path = write("Call ID;Utterance\n1;Hi\n")
    assert Table(dialog="call_id", text="utterance").dialogs(path) == [Dialog("1", (Turn("Hi"),))]


def test_a_column_that_was_asked_for_must_be_there(write):
    with pytest.raises(DragomanError, match="no column is named 'role'"):
        Table(speaker="role").dialogs(write("dialog,text\n1,Hi\n"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no dialogs"),
        ("1,Hi,\n,Yes,\n", "line 3: the 'dialog' cell is blank"),
        ("1,Hi,a\n1,Yes,b\n", "line 3: .*both 'a' and 'b'"),
        ("1,Hi,\nTotal,,\n", "line 3: .*no turn with any text"),
    ],
)
def test_bad_rows_are_refused(write, rows, message):
    with pytest.raises(DragomanError, match=message):
        Table().dialogs(write(f"dialog,text,label\n{rows}"))
