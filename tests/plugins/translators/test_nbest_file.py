import pytest

from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman_plugins.translators.nbest_file import NbestFile

LISTS = """\
0 ||| guten  Tag ||| lm= -2 tm= -1 ||| -3
0 ||| hallo ||| lm= -1 ||| -1.5 ||| 0-0
0 ||| hallo ||| lm= -4 ||| -4

2 ||| danke ||| ||| -0.5
"""
HELLO = [Hypothesis("hallo", -1.5), Hypothesis("guten Tag", -3)]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "lists").write_text(LISTS)
    return tmp_path / "lists"


def test_ids_count_the_lines_of_the_source_file(path, tmp_path):
    (tmp_path / "source").write_text("hello \n\nthanks\n")
    translator = NbestFile(str(path), str(tmp_path / "source"))
    translator.align(["other", "texts"])
    found = translator.nbest(["thanks", "hello", "unknown", ""], "en", "de", 5)
    assert found == [[Hypothesis("danke", -0.5)], HELLO, [], []]


def test_without_a_source_file_ids_count_the_training_texts(path):
    translator = NbestFile(str(path))
    assert translator.nbest(["hello"], "en", "de", 1) == [[]]
    translator.align(["hello", "bye", "thanks"])
    assert translator.nbest(["hello", "bye"], "en", "de", 1) == [HELLO[:1], []]


@pytest.mark.parametrize(
    "line",
    [
        "0 ||| a",
        "x ||| a ||| ||| 0",
        "-1 ||| a ||| ||| 0",
        "0 ||| a ||| ||| nan",
        "3 ||| a |||||| 0",
    ],
)
def test_a_broken_line_is_named(path, line):
    path.write_text(LISTS + line)
    with pytest.raises(DragomanError, match="lists, line 6: "):
        NbestFile(str(path)).align(["hello", "bye", "thanks"])


def test_the_path_is_asked_for():
    with pytest.raises(DragomanError, match=r"Set translator\.path"):
        NbestFile().align(["hello"])


def test_a_source_file_with_decomposed_accents_matches(tmp_path):
    (tmp_path / "source").write_text("cafe\u0301\n", encoding="utf-8")
    (tmp_path / "lists").write_text("0 ||| Kaffee ||| ||| -1\n")
    lists = NbestFile(str(tmp_path / "lists"), str(tmp_path / "source"))
    assert lists.nbest(["caf\u00e9"], "fr", "de", 1)[0][0].text == "Kaffee"
