"""KenLM binaries on a Python for which kenlm does not build."""

import shutil
import sys
from pathlib import Path

import pytest

import dragoman
from dragoman import DragomanError

REFUSAL = "needs the kenlm module.*Python 3.11 and 3.12.*ARPA file"


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A stored model whose background is a binary."""
    monkeypatch.setitem(sys.modules, "kenlm", None)
    shutil.unpack_archive(Path(__file__).parents[2] / "stored/format-1-every-tag.zip", tmp_path)
    return dragoman.load(tmp_path / "binary/model")


def test_a_stored_binary_is_refused_when_it_is_used(model):
    with pytest.raises(DragomanError, match=REFUSAL):
        model.session().score("my fever")


def test_a_binary_file_is_refused_by_name(model, train):
    model.lms.backgrounds["en"].lm.content.tofile("lm.bin")
    with pytest.raises(DragomanError, match=rf"lm\.bin: .*{REFUSAL}"):
        train("background=lm.bin")
