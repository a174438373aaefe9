import gzip

import pytest

from dragoman.data import Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.formats import read_items
from dragoman_plugins.readers import Moses


@pytest.fixture
def source(write, tmp_path):
    (tmp_path / "train.de.gz").write_bytes(gzip.compress("Hallo\u2028du\n\n\nJa\n\n\n".encode()))
    write("notes", "train.md")
    return write("Hi &amp; bye\nLost\n\nYes", "train.en")


def test_lines_are_paired(source):
    assert read_items(source, "utterances") == [
        Utterance("1", "Hi & bye", None, "Hallo du"),
        Utterance("2", "Lost"),
        Utterance("3", "Yes", None, "Ja"),
    ]
    first, second = read_items(source, "dialogs")
    assert (len(first.turns), second.turns) == (2, (Turn("Yes", None, "en", "Ja"),))


def test_unequal_lengths_are_refused(source, write):
    with pytest.raises(DragomanError, match=r"it has 2 lines, and train\.de\.gz has 6"):
        read_items(write("a\nb\n", "train.en"), "utterances")


def test_the_direction_is_never_guessed(source, write):
    with pytest.raises(DragomanError, match=r"source language: train\.de\.gz or train\.en"):
        read_items(source.with_suffix(""), "utterances")
    german = source.with_name("train.de.gz")
    with pytest.raises(DragomanError, match="Add lang=de"):
        read_items(german, "utterances")
    assert read_items(german, "utterances", lang="de")[-1].translation == "Yes"
    write("Salut\nPerdu\n\nOui\n", "train.fr")
    with pytest.raises(DragomanError, match=r"reader\.target"):
        read_items(source, "utterances")
    assert read_items(source, "utterances", Moses(target="fr"))[-1].translation == "Oui"
