import json

import pytest

from dragoman.data import Dialog, Turn
from dragoman.errors import DragomanError
from dragoman_plugins.readers.bcontrast import FILES, SOURCE, BConTrasT


def test_each_speaker_has_a_language(write):
    turns = [
        {"speaker": "customer", "source": "Danke", "target": "Thanks"},
        {"speaker": "agent", "source": "Bye", "target": "Tschüss"},
    ]
    expected = Turn("Danke", "customer", "de", "Thanks"), Turn("Bye", "agent", "en", "Tschüss")
    assert BConTrasT().dialogs(write(json.dumps({"a": turns}))) == [Dialog("a", expected)]


@pytest.mark.parametrize("text", ["3", '{"a": 3}', '{"a": ["Hi"]}', '{"a": [{"speaker": "x"}]}'])
def test_other_formats_are_refused(write, text):
    with pytest.raises(DragomanError, match="BConTrasT's format"):
        BConTrasT().dialogs(write(text))


def test_the_download_is_the_corpus(shared_data, upstream):
    for file in FILES.values():
        (upstream(SOURCE) / file).symlink_to(shared_data.resolve() / "bcontrast" / file)
    parts = BConTrasT().parts(shared_data)
    assert {part: len(items) for part, items in parts.items()} == {
        "train": 550,
        "dev": 78,
        "test": 78,
    }
    assert BConTrasT().parts(None) == parts
