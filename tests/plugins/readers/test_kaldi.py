import pytest

from dragoman.corpus.formats import read_items
from dragoman.data import Clip, Utterance
from dragoman.errors import DragomanError


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "data" / "train").mkdir(parents=True)
    (tmp_path / "a side.wav").touch()
    files = {
        "text": "a1 hello there\na2 bye\nb1\tyes\n",
        "utt2spk": "a1 A\na2 A\nb1 B\n",
        "segments": "a1 call-A 0.5 2\na2 call-A 10 -1\nb1 call-B 9 9.5\n",
        "wav.scp": f"call-A a side.wav\ncall-B touch {tmp_path}/ran |\n",
        "reco2file_and_channel": "call-A call A\ncall-B call B\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def test_a_call_is_a_dialog_and_no_command_is_run(folder, tmp_path, capsys):
    [dialog] = read_items(folder, "dialogs")
    side = str(tmp_path / "a side.wav")
    assert [(t.speaker, t.text, t.audio) for t in dialog.turns] == [
        ("A", "hello there", Clip(side, 0.5, 2)),
        ("B", "yes", None),
        ("A", "bye", Clip(side, 10, None)),
    ]
    assert "1 recording(s) are not plain files" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


def test_without_segments_there_are_only_utterances(folder):
    (folder / "segments").unlink()
    assert read_items(folder / "text", "utterances")[0] == Utterance("a1", "hello there")
    with pytest.raises(DragomanError, match="experiment=concepts"):
        read_items(folder, "dialogs")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("utt2spk", "b1 B", "", "utt2spk: there is no line for 'b1'"),
        ("text", "a2", "a1", "text, line 2: line 1 has 'a1' too"),
        ("segments", "9.5", "9,5", "segments, line 3: .*times like"),
        ("segments", "9.5", "8", "segments, line 3: .*not a start and a later end"),
    ],
)
def test_files_that_disagree_are_refused(folder, name, old, new, message):
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    with pytest.raises(DragomanError, match=message):
        read_items(folder, "dialogs")
