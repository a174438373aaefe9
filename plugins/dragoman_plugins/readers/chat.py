"""Chats in the `messages` format of language models' APIs and training sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dragoman.errors import file_error
from dragoman.files import read_json
from dragoman_plugins.readers.common.json_files import first_keys, lower_keys
from dragoman_plugins.readers.jsonl import JsonLines

_UNSPOKEN = {"system", "developer", "tool", "function", "ipython"}
_TEXT_PARTS = {"text", "input_text", "output_text"}
_FORMAT = 'Write each chat like {"messages": [{"role": "user", "content": "Hello"}]}.'


@dataclass
class ChatMessages(JsonLines):
    """JSON with a list of `messages` for each chat, each with a `role` and its `content`."""

    @staticmethod
    def recognises(path: Path) -> bool:
        return "messages" in (keys := first_keys(path)) and keys.isdisjoint({"turns", "text"})

    def records(self, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
        return ((line, _dialog(path, line, lower_keys(chat))) for line, chat in read_json(path))


def _dialog(path: Path, line: int, chat: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(chat.get("messages"), list):
        raise file_error(path, line, f'there is no list of "messages". {_FORMAT}')
    turns = []
    for number, message in enumerate(map(lower_keys, chat["messages"]), 1):
        role = message.get("role")
        if isinstance(role, str) and role.strip().lower() in _UNSPOKEN:
            continue
        calls = "tool_calls" in message or "function_call" in message
        text = _text(message.get("content"))
        if not isinstance(role, str) or text is None or not ("content" in message or calls):
            problem = f'message {number} needs a "role", and text or parts as its "content".'
            raise file_error(path, line, f"{problem} {_FORMAT}")
        if text.strip() or message.get("nbest"):
            turns.append({"speaker": role, "text": text, "nbest": message.get("nbest")})
    return {"id": chat.get("id"), "label": chat.get("label"), "turns": turns}


def _text(content: Any) -> str | None:
    """Return a message's text; None if it is malformed. Pictures and tools' calls have none."""
    match content:
        case None:
            return ""
        case str():
            return content
        case list():
            texts = [text for text in map(_text, content) if text is not None]
            return " ".join(texts) if len(texts) == len(content) else None
        case {"type": str(kind)} if kind not in _TEXT_PARTS:
            return ""
        case {"text": str(text)}:
            return text
    return None
