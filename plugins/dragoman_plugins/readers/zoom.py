"""The captions and chats that Zoom saves as text. Its cloud transcripts are WebVTT."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import regex

from dragoman.corpus import normalise_text
from dragoman_plugins.readers.common.exports import (
    Export,
    Headings,
    Message,
    best_headings,
    under_headings,
)

MIN_CUT = 15  # characters; Zoom keeps about 20 of a message that it quotes

_TIME = r"(?:\d{1,4}[-./]\d\d?[-./]\d{1,4},?\s)?\d\d?:\d\d:\d\d(?:\s?[AaPp][Mm]\b)?"
_NAME, _TEXT = r"(?P<name>.{1,150}?)", r"(?P<text>.*)"
_FROM_TO = {"From": "[Tt]o", "Von": "an", "De": "(?:à|a|para)", "Da": "a", "Van": "aan"}
_CAPTION = re.compile(rf"\[{_NAME}\]\s+{_TIME}(?P<text>)")


def _chat(sent: str, to: str) -> re.Pattern[str]:
    return re.compile(rf"{_TIME}\s+{sent}\s+{_NAME}(?:\s+{to}\s[^:：]{{1,150}})?\s?[:：]{_TEXT}")


_CHATS = [
    *(_chat(sent, to) for sent, to in _FROM_TO.items()),
    re.compile(rf"{_TIME}\t{_NAME}:\t{_TEXT}"),  # of a cloud recording
]
_UNNAMED = re.compile(rf"{_TIME}(?P<name>)(?!\s[^:]{{1,100}}:\s|.*\t)(?P<text>(?: [^-].*)?)")
_OTHER_CHAT = re.compile(rf"{_TIME}\s+(\S+(?:\s+\S+){{3,30}}?)\s?[:：]")
# Zoom words a reaction and a reply in the user's language, but both quote a message's beginning.
_QUOTING = regex.compile(
    r"""(?P<before>[^"„“«「\n.!?]{0,50})["„“«「]\s*(?P<quote>.{0,300}?)(?P<cut>\.\.\.|…)?\s*"""
    r"""["“”»」](?P<after>[^"“”»」\n!?]{0,50})(?:\n(?P<reply>.*))?""",
    regex.DOTALL,
)
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]")
# For a short message that was sent before the file begins.
_OPENINGS = (
    "Replying to",
    "Reacted to",
    "Removed a",
    "Antwort an",
    "Hat auf",
    "Répondre à",
    "A réagi à",
)


@dataclass
class Zoom(Export):
    """Zoom's saved captions, or a meeting's saved chat."""

    layout: ClassVar[str] = (
        "each turn follows '[Ann Lee] 14:02:10', or '14:02:10 From Ann Lee to Everyone:'"
    )

    @staticmethod
    def messages(lines: Sequence[str]) -> list[Message]:
        headings = best_headings(lines, [_CAPTION, *_CHATS, *_learned(lines)]) or _unnamed(lines)
        messages: list[Message] = []
        for n, body in under_headings(lines, headings):
            text = "\n".join([headings[n]["text"], *body]).strip()
            if headings[n].re not in (_CAPTION, _UNNAMED):
                text = _without_notice(text, messages)
            messages.append(Message(n, headings[n]["name"].strip() or None, normalise_text(text)))
        return messages


def _without_notice(text: str, earlier: Sequence[Message]) -> str:
    """Return a chat's message without the heading of a reply, and nothing for a reaction."""
    if not (found := _QUOTING.fullmatch(text)):
        return text
    frame, quote = found["before"] + found["after"], normalise_text(found["quote"])
    if not any(map(str.isalpha, frame)) or not (found["reply"] or _EMOJI.search(frame)):
        return text
    is_quoted = (found["cut"] and len(quote) >= MIN_CUT) or any(
        message.text.startswith(quote) if found["cut"] else message.text == quote
        for message in reversed(earlier)
    )
    return (found["reply"] or "") if is_quoted or frame.startswith(_OPENINGS) else text


def _learned(lines: Sequence[str]) -> list[re.Pattern[str]]:
    """Make the pattern of a chat in another language, whose "From" and "to" every heading has."""
    headings = {tuple(found[1].split()) for x in lines if (found := _OTHER_CHAT.fullmatch(x))}
    if len(headings) < 2 or len({words[0] for words in headings}) > 1:
        return []
    first = min(headings)
    shared = [word for word in first[2:-1] if all(word in words[2:-1] for words in headings)]
    return [_chat(re.escape(first[0]), re.escape(to)) for to in shared[:1]]


def _unnamed(lines: Sequence[str]) -> Headings:
    """Find the captions of a meeting whose speakers are not shown, each a time and its words."""
    found = best_headings(lines, [_UNNAMED])
    words = sum(map(bool, lines)) - sum(not match["text"] for match in found.values())
    return found if len(found) == words > 1 else {}
