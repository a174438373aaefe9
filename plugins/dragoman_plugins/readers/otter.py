"""Otter's transcripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from dragoman_plugins.readers.common.exports import (
    Export,
    Message,
    under_headings,
    without_notices,
)
from dragoman_plugins.readers.common.headings import are_turns, under_timed_headings


@dataclass
class Otter(Export):
    """An Otter transcript: paragraphs, each under its speaker's name and a time."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt", ".docx")
    layout: ClassVar[str] = "a line such as 'Ann Lee  0:04' stands above each turn"

    @staticmethod
    def messages(lines: Sequence[str]) -> list[Message]:
        return under_timed_headings(lines) or _untimed(lines)

    @classmethod
    def fits(cls, lines: Sequence[str], messages: Sequence[Message]) -> bool:
        return super().fits(lines, messages) and are_turns(lines, messages)


def _untimed(lines: Sequence[str]) -> list[Message]:
    """Read an export without times. Nothing marks one, so it needs `reader=otter`."""
    padded = ["", *lines, ""]
    starts = [n for n, line in enumerate(lines) if line and padded[n + 2] and not padded[n]]
    return [
        Message(n, lines[n], " ".join(without_notices(body, n == starts[-1])))
        for n, body in under_headings(lines, starts if starts[1:] else [])
    ]
