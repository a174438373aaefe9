import pytest

import dragoman
from dragoman.corpus.formats import read_items
from dragoman.errors import DragomanError
from dragoman_plugins.readers import SubRip

CUE = "1\n00:00:01,000 --> 00:00:02,000\nHello.\n"


@pytest.fixture
def fill(tmp_path):
    def fill(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return fill


def test_a_folder_of_files_is_a_corpus(fill):
    dialog = "Ann: Hi\nBo: Yes\n"
    others = dict.fromkeys(["README.txt", ".hidden/c.txt", "a.wav"], "no dialog")
    folder = fill({"b/two.TXT": f"{dialog}\n{dialog}", "a.txt": "ANN: So\nBo: No\nBo: So"} | others)
    dialogs = read_items(folder, "dialogs")
    assert [d.id for d in dialogs] == ["a", "b/two/1", "b/two/2"]
    assert {turn.speaker for d in dialogs for turn in d.turns} == {"Ann", "Bo"}
    assert len({u.id for u in read_items(folder, "utterances")}) == 7


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.wav"], "no file with a suffix"),
        (["a.srt", "b.txt"], "reader=srt or reader=text"),
        (["train/a.srt", "test/a.srt"], "both training and held-out"),
        (["a.srt", "a.srt.gz"], "two files are named 'a'"),
    ],
)
def test_a_doubtful_folder_is_refused(fill, names, message):
    with pytest.raises(DragomanError, match=message):
        read_items(fill(dict.fromkeys(names, CUE)), "dialogs")


def test_a_named_reader_takes_only_its_own_files(fill):
    folder = fill(dict.fromkeys(["a.srt", "b.txt"], CUE))
    assert [d.id for d in read_items(folder, "dialogs", SubRip())] == ["a"]


def test_each_table_may_be_one_dialog_but_that_is_never_guessed(fill):
    table = "speaker,text\nAnn,A room please\nBo,For how long\n"
    folder = fill({f"{name}.csv": table for name in "abcd"})
    with pytest.raises(DragomanError, match="null if each file is one dialog"):
        read_items(folder, "dialogs")
    overrides = ["reader=table", "reader.dialog=null", "policy=static", "k=1"]
    result = dragoman.run(overrides, train=folder)
    assert [row["id"] for row in result.clusters] == list("abcd")
    assert result.metrics["conditions"]["baseline"]["tokens"] == 8
