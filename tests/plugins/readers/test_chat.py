import json

import pytest

from dragoman.corpus.formats import read_items
from dragoman.errors import DragomanError


def test_only_what_was_said_is_read(write, said):
    picture = {"type": "image_url", "image_url": {"url": "rash.png"}}
    parts = [{"type": "text", "text": "Look"}, picture, {"type": "input_text", "text": "here."}]
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": {"rows": 3}},
        {"role": "user", "content": [{"type": "tool_result", "content": "3 rows"}]},
        {"role": "assistant", "content": "Since\nwhen?"},
    ]
    path = write(2 * (json.dumps({"messages": messages}) + "\n"), "chats.jsonl")
    assert said(path) == 2 * [[("user", "Look here."), ("assistant", "Since when?")]]
    assert [u.text for u in read_items(path, "utterances")] == 2 * ["Look here.", "Since when?"]


@pytest.mark.parametrize(
    "message", [{"role": "user", "text": "Hi"}, {"content": "Hi"}, {"role": "user", "content": [3]}]
)
def test_a_message_is_never_lost(write, said, message):
    path = write(json.dumps({"messages": [{"role": "user", "content": "Hi"}, message]}), "c.json")
    with pytest.raises(DragomanError, match="line 1: message 2 needs"):
        said(path)
