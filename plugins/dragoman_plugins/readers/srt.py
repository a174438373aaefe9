"""SubRip subtitles."""

import re
from dataclasses import dataclass
from typing import ClassVar

from dragoman_plugins.readers.common.subtitles import Cue, Subtitles


@dataclass
class SubRip(Subtitles):
    """SRT subtitles as one dialog. A name and a colon, or a dash, marks a new speaker."""

    suffixes: ClassVar[tuple[str, ...]] = (".srt",)
    reader: ClassVar[str] = "srt"
    example: ClassVar[str] = "00:01:02,000 --> 00:01:04,500"
    opening: ClassVar[str] = r"\d+\n\d+:\d\d:\d\d,\d+ -->"

    def parse(self, block: str) -> list[Cue]:
        import srt

        # The library's pattern takes cubic time over a run of digits.
        if re.search(r"\d{100}", block):
            return []
        try:
            found = list(srt.parse(block))
        except (srt.SRTParseError, OverflowError, ValueError):
            return []
        return [
            Cue(0, cue.start.total_seconds(), cue.end.total_seconds(), cue.content) for cue in found
        ]
