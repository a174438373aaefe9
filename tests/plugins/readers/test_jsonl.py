import json

import pytest

from dragoman.data import Dialog, Turn
from dragoman.errors import DragomanError
from dragoman_plugins.readers.jsonl import JsonLines

RECORDS = [
    {"id": "a", "label": "hotel", "turns": [{"speaker": "guest", "text": "Hi", "audio": "a.wav"}]},
    {"turns": [{"text": "Hallo", "lang": "de", "translation": "Hello"}]},
]


@pytest.mark.parametrize(
    "text", ["\n\n".join(map(json.dumps, RECORDS)), json.dumps(RECORDS, indent=2)]
)
def test_lines_or_an_array(write, tmp_path, text):
    assert JsonLines().dialogs(write(text)) == [
        Dialog("a", (Turn("Hi", "guest", audio=str(tmp_path / "a.wav")),), "hotel"),
        Dialog("2", (Turn("Hallo", lang="de", translation="Hello"),)),
    ]


@pytest.mark.parametrize(
    ("text", "message"), [("[]", "corpus: there are no dialogs"), ("\n{}", "corpus, line 2: ")]
)
def test_errors_say_where(write, text, message):
    with pytest.raises(DragomanError, match=message):
        JsonLines().dialogs(write(text))
