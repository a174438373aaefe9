import gzip

import pytest

from dragoman.errors import DragomanError
from dragoman.files import text as files
from dragoman.files.text import read_json, read_lines

PACKED = gzip.compress(b"hello\n" * 100, mtime=0)  # it is in test ids, which workers must share


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ended", [True, False])
def test_lines_do_not_depend_on_how_the_file_was_saved(path, pack, mark, end, ended):
    path.write_bytes(pack(f"{mark}Grüße{end}{end}a\u2028b{end * ended}".encode()))
    assert list(read_lines(path)) == [(1, "Grüße"), (2, ""), (3, "a\u2028b")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n\n", "empty"),
        ("a\r\nb\r\nGrüße".encode("cp1252"), "line 3: this is not UTF-8"),
        ("hello".encode("utf-16-le"), "line 1: .*NUL.*UTF-8"),
        (PACKED[:-10], "cut short"),
        (PACKED[:10] + b"\xff" * 20, "damaged"),
    ],
)
def test_bad_files_are_refused(path, data, message):
    path.write_bytes(data)
    with pytest.raises(DragomanError, match=message):
        read_lines(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_overrules_the_encoding_that_is_named(path, encoding):
    with files.corpus_encoding("cp1252"):
        for data in "\ufeffGrüße €".encode(encoding), "Grüße €".encode("cp1252"):
            path.write_bytes(data)
            assert list(read_lines(path)) == [(1, "Grüße €")]


def test_what_is_not_a_file_is_refused(path):
    with pytest.raises(DragomanError, match="no such file"):
        read_lines(path)
    with pytest.raises(DragomanError, match="folder"):
        read_lines(path.parent)
    path.touch()
    with pytest.raises(DragomanError, match="cannot be read"):
        read_lines(path / "inside")


def test_size_is_limited_after_decompression(path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    path.write_bytes(gzip.compress(b"a\n" * 2**20))
    with pytest.raises(DragomanError, match="more than 1 MiB"):
        read_lines(path)


def test_line_length_is_limited(path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 4)
    path.write_text("abcd\na\nabcd\nabcde\n")
    with pytest.raises(DragomanError, match="line 4: the line has more than 4"):
        read_lines(path)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('{"a": 1}\n\n{"a": 2}', [1, 3]),
        ('[{"a": 1}, {"a": 2}]', [1, 1]),
        ('[\n {\n  "a": 1\n },\n {"a": 2}\n]\n', [2, 5]),
    ],
)
def test_json_records_know_their_lines(path, text, lines):
    path.write_text(text)
    assert list(read_json(path)) == [(lines[0], {"a": 1}), (lines[1], {"a": 2})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{}\n{"a": 1\n{}', "line 2: .*not valid JSON"),
        ("[{},\n{}", "line 2: .*no closing"),
        ('{"a": 1, "a": 2}', "'a' appears twice"),
        pytest.param("[" * 200_000, "nested too deeply", id="deep"),
        pytest.param("9" * 5000, "not valid JSON", id="long number"),
    ],
)
def test_bad_json_is_refused(path, text, message):
    path.write_text(text)
    with pytest.raises(DragomanError, match=message):
        list(read_json(path))


@pytest.mark.parametrize("pair", [('{"a": ', "}"), ("[", "]")])
def test_nesting_is_limited(path, pair):
    def nested(depth):
        path.write_text('{"text": "[[[", "a": ' + "0".join(x * (depth - 1) for x in pair) + "}")
        return list(read_json(path))

    assert len(nested(100)) == 1
    with pytest.raises(DragomanError, match=r"line 1: .*more than 100 levels"):
        nested(101)
