"""Transcripts with a time on each turn, as transcription services and consoles write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from dragoman_plugins.readers.common.exports import Export, Message, best_headings, under_headings

_DATE = r"\d{1,4}[-./]\d\d?[-./]\d{1,4}[,T ] ?"
_TIME = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?:\s?[AaPp][Mm]\b)?+"
_SPAN = rf"{_TIME} ?(?:-->|-|–) ?{_TIME}"
_STAMP = r"\[\d\d:\d\d:\d\d\]"
_NAME, _TEXT = r"(?P<name>[^:\t]{1,100}?)", r"(?P<text>.*)"
_HEADINGS = [
    re.compile(rf"(?:(?:{_DATE})?{_TIME}|\({_TIME}\))\s+(?:[-–—] )?+{_NAME}:(?!\S){_TEXT}"),
    re.compile(rf"{_NAME} ?[\[(](?:{_SPAN}|{_TIME})[\])](?::|$){_TEXT}"),
    re.compile(rf"{_NAME}(?:: \({_TIME}\)| {_STAMP}|: \d\d:\d\d:\d\d$)(?!:){_TEXT}"),
    re.compile(rf"\[{_SPAN}\]\s*(?:\[?(?P<name>[\w .]{{1,40}})\]?:(?!\S))?{_TEXT}"),
]


@dataclass
class Timestamped(Export):
    """Lines of `00:04 Speaker: words` or `Speaker (00:04): words`, as one dialog."""

    layout: ClassVar[str] = "each turn starts like '00:04 Ann Lee:' or 'Ann Lee (00:04):'"

    @staticmethod
    def messages(lines: Sequence[str]) -> list[Message]:
        headings = best_headings(lines, _HEADINGS)
        return [
            Message(n, headings[n]["name"], " ".join([headings[n]["text"], *body]).strip())
            for n, body in under_headings(lines, headings)
        ]

    @classmethod
    def fits(cls, lines: Sequence[str], messages: Sequence[Message]) -> bool:
        """Ask for more than the others do, since a sentence may start with a time too."""
        is_usual = len(messages) > 1 and 3 * len(messages) >= sum(map(bool, lines))
        return is_usual and super().fits(lines, messages)
