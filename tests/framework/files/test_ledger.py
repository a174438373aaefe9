import pytest

from dragoman.files.ledger import LEDGER, write_output, writing_outputs


def test_our_own_files_are_replaced_and_edited_ones_are_not(tmp_path):
    path = tmp_path / "config.yaml"
    assert [write_output(path, text) for text in (b"one", b"two")] == [path, path]
    path.write_text("edited")
    for text in (b"three", b"four"):
        assert write_output(path, text).read_bytes() == text
    assert path.read_text() == "edited"
    assert {p.name for p in tmp_path.glob("config*")} == {"config.yaml", "config.new.yaml"}


def test_files_written_together_are_replaced_only_if_all_goes_well(tmp_path):
    paths = [write_output(tmp_path / name, b"old") for name in "ab"]
    with pytest.raises(OSError), writing_outputs(dict.fromkeys(paths, b"new")):
        raise OSError("no space left")
    assert [path.read_bytes() for path in paths] == [b"old"] * 2
    with writing_outputs(dict.fromkeys(paths, b"newer")) as written:
        assert written == paths
    assert [path.read_bytes() for path in paths] == [b"newer"] * 2
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b", LEDGER}


def test_a_damaged_ledger_loses_no_file(tmp_path):
    path = write_output(tmp_path / "config.yaml", b"one")
    (tmp_path / LEDGER).write_text("")
    assert write_output(path, b"two") != path and path.read_bytes() == b"one"
