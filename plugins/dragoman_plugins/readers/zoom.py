"""The captions and chats that Zoom saves as text. Its cloud transcripts are WebVTT."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from dragoman_plugins.readers.common.exports import (
    Export,
    Headings,
    Message,
    best_headings,
    under_headings,
)

_TIME = r"(?:\d{1,4}[-./]\d\d?[-./]\d{1,4},?\s)?\d\d?:\d\d:\d\d(?:\s?[AaPp][Mm]\b)?"
_NAME, _TEXT = r"(?P<name>.{1,150}?)", r"(?P<text>.*)"
_FROM_TO = {"From": "[Tt]o", "Von": "an", "De": "(?:à|a|para)", "Da": "a", "Van": "aan"}
_CAPTION = re.compile(rf"\[{_NAME}\]\s+{_TIME}(?P<text>)")
_CHATS = [
    *(
        re.compile(rf"{_TIME}\s+{sent}\s+{_NAME}(?:\s+{to}\s[^:]{{1,150}})?\s?:{_TEXT}")
        for sent, to in _FROM_TO.items()
    ),
    re.compile(rf"{_TIME}\t{_NAME}:\t{_TEXT}"),  # of a cloud recording
]
_UNNAMED = re.compile(rf"{_TIME}(?P<name>)(?!\s[^:]{{1,100}}:\s|.*\t)(?P<text>(?: [^-].*)?)")
_QUOTE = re.compile(r"""(?:Replying to|Antwort an|Répondre à) ["„“«].*["“”»]""")
_REACTION = re.compile(
    r"""(?:Reacted to|Removed an? \S+ reaction from|Hat auf|A réagi à) ["„“«].*["“”»].{0,30}"""
)


@dataclass
class Zoom(Export):
    """Zoom's saved captions, or a meeting's saved chat."""

    layout: ClassVar[str] = (
        "each turn follows '[Ann Lee] 14:02:10', or '14:02:10 From Ann Lee to Everyone:'"
    )

    @staticmethod
    def messages(lines: Sequence[str]) -> list[Message]:
        headings = best_headings(lines, [_CAPTION, *_CHATS]) or _unnamed(lines)
        messages = []
        for n, body in under_headings(lines, headings):
            parts = (line.strip() for line in [headings[n]["text"], *body])
            said = [x for x in parts if x and not (_QUOTE.fullmatch(x) or _REACTION.fullmatch(x))]
            messages.append(Message(n, headings[n]["name"].strip() or None, " ".join(said)))
        return messages


def _unnamed(lines: Sequence[str]) -> Headings:
    """Find the captions of a meeting whose speakers are not shown, each a time and its words."""
    found = best_headings(lines, [_UNNAMED])
    words = sum(map(bool, lines)) - sum(not match["text"] for match in found.values())
    return found if len(found) == words > 1 else {}
