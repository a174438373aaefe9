import os

import pytest

from dragoman.files.outputs import drafting, write_whole


def test_the_draft_of_a_writer_that_is_alive_stays(tmp_path):
    (draft := tmp_path / f".lm.arpa.{os.getppid()}.draft").mkdir()
    write_whole(tmp_path / "lm.arpa", b"mine")
    assert draft.exists()


def test_under_a_lock_every_draft_goes_but_those_of_other_files(tmp_path):
    for name in f".model.{os.getppid()}.draft", f".model.{os.getpid()}.draft", ".model.bin.1.draft":
        (tmp_path / name / "inside").mkdir(parents=True)
    with drafting(tmp_path / "model", locked=True) as draft:
        draft.mkdir()
    assert {path.name for path in tmp_path.iterdir()} == {"model", ".model.bin.1.draft"}


def test_a_draft_is_hidden_from_others_and_a_failed_one_leaves_nothing(tmp_path):
    write_whole(path := tmp_path / "graph.onnx", b"old")
    with pytest.raises(ValueError), drafting(path) as draft:
        draft.write_bytes(b"half")
        assert draft.parent.stat().st_mode & 0o077 == 0
        raise ValueError
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"
