from dragoman.outputs import write_output


def test_our_own_files_are_replaced_and_edited_ones_are_not(tmp_path):
    path = tmp_path / "config.yaml"
    assert [write_output(path, text) for text in (b"one", b"two")] == [path, path]
    path.write_text("edited")
    for text in (b"three", b"four"):
        assert write_output(path, text).read_bytes() == text
    assert path.read_text() == "edited"
    assert {p.name for p in tmp_path.glob("config*")} == {"config.yaml", "config.new.yaml"}
