import pytest

from dragoman.config.compose import compose_config, resolve
from dragoman.corpus.dialogs import read_parts
from dragoman.data import Clip, Dialog, Turn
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


@pytest.mark.parametrize(
    "header",
    ["conversation_id,role,utterance", "Dialogue,Speaker Name,Message", "call no,who,transcript"],
)
@pytest.mark.parametrize("title", ["", "Transcript\n\n"])
def test_usual_synonyms_need_no_option(write, header, title):
    path = write(f"{title}{header}\n1,A,Hi\n１,B,message\n")
    assert Table().dialogs(path) == [Dialog("1", (Turn("Hi", "A"), Turn("message", "B")))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dialog,utterance,message\n1,a,b\n", "'utterance' or 'message'.*reader.text=NAME"),
        ("call_id,session_id,text\n1,2,a\n", "reader.dialog=NAME"),
        ("thread,text\n1,a\n", "reader.dialog=NAME"),
        ("dialog,speaker,words\n1,A,Hi\n", "no column is named 'text'.*reader.text=NAME"),
        ("Hi,greet\nWrite to her,message\nBye,part\n", "line 1: no column is named 'text'"),
        ('dialogue,text\n"A: Hi\nB: Yes",They met\n', "'dialogue' or 'text' may hold the text"),
        ("dialog,text\n1,Hi\nn/a,Yes\n", "line 3: the 'dialog' cell is 'n/a'"),
    ],
)
def test_a_doubtful_column_is_never_guessed(write, content, message):
    with pytest.raises(DragomanError, match=message):
        Table().dialogs(write(content))


def test_a_synonym_does_not_cost_utterances_their_labels(write):
    [utterance] = Table().utterances(write("session_id,utterance,label\n1,Hi,greet\n"))
    assert (utterance.text, utterance.label) == ("Hi", "greet")


def test_columns_are_named_on_the_command_line(write):
    path = write("Ticket;Said;Language\n7;Hallo;German\n", "calls.csv")
    overrides = [f"corpus.train={path}", "reader=table", "reader.text=Said", "reader.dialog=Ticket"]
    parts = read_parts(resolve(compose_config(overrides)), {}, "dialogs")
    assert parts == {"train": [Dialog("7", (Turn("Hallo", lang="de"),))]}


def test_times_count_where_turns_share_a_recording(write, tmp_path):
    header = "dialog,text,audio,start,end\n"
    path = write(f"{header}1,a,call.wav,0,1.5\n1,b,call.wav,2,3\n1,c,own.wav,4,5\n")
    call, own = str(tmp_path / "call.wav"), str(tmp_path / "own.wav")
    audio = [turn.audio for turn in Table().dialogs(path)[0].turns]
    assert audio == [Clip(call, 0, 1.5), Clip(call, 2, 3), own]
    with pytest.raises(DragomanError, match="in seconds"):
        Table().dialogs(write(f"{header}1,a,call.wav,0:00,0:01\n1,b,call.wav,0:02,0:03\n"))
