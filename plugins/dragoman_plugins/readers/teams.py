"""The transcripts of Microsoft Teams."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from dragoman_plugins.readers.common.exports import Export, Message, under_headings
from dragoman_plugins.readers.common.headings import (
    are_turns,
    timed_headings,
    under_timed_headings,
)

_TIME = r"\d+:\d+:\d+\.\d+"
_CUE = re.compile(rf"{_TIME}\s*-->\s*{_TIME}")
_VOICE = re.compile(r"<v ([^<>]*)>(.*?)(?:</v>)?")


@dataclass
class Teams(Export):
    """A Teams transcript, from Word or as text: each turn under its speaker and its time."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt", ".docx")
    layout: ClassVar[str] = (
        "each turn follows a line such as 'Ann Lee   0:04', or '0:0:4.0 --> 0:0:7.9' and a name"
    )

    @staticmethod
    def messages(lines: Sequence[str]) -> list[Message]:
        return _cues(lines) or under_timed_headings(lines)

    @classmethod
    def fits(cls, lines: Sequence[str], messages: Sequence[Message]) -> bool:
        if not super().fits(lines, messages):
            return False
        if _CUE.fullmatch(lines[messages[0].start]):
            # Subtitles have the same times, but no names that recur on lines of their own.
            names = [message.speaker for message in messages if message.speaker]
            are_named = 2 * len(names) > len(messages) and 2 * len({*names}) <= len(names) + 3
            above = [line for line in lines[: messages[0].start] if line]
            return are_named and not any(x.startswith("WEBVTT") or x.isdecimal() for x in above)
        gaps = {match["gap"] for match in timed_headings(lines).values()}
        return gaps == {"   "} and are_turns(lines, messages)  # Otter's gap is of two spaces


def _cues(lines: Sequence[str]) -> list[Message]:
    """Read the older layout: a line of times, a line with the name, and the words."""
    starts = (n for n, line in enumerate(lines) if _CUE.fullmatch(line))
    cues = [(n, list(filter(None, body))) for n, body in under_headings(lines, starts)]
    names = {body[0] for _, body in cues if len(body) > 1}
    messages = []
    for n, body in cues:
        if voice := _VOICE.fullmatch(" ".join(body)):
            messages.append(Message(n, voice[1], voice[2]))
        elif body and body[0] in names:
            messages.append(Message(n, body[0], " ".join(body[1:])))
        else:
            messages.append(Message(n, None, " ".join(body)))
    return messages
