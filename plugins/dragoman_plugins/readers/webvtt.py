"""WebVTT captions."""

import re
from dataclasses import dataclass
from typing import ClassVar

from dragoman_plugins.readers.common.subtitles import Cue, Subtitles

_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")


@dataclass
class WebVTT(Subtitles):
    """WebVTT captions as one dialog. A voice tag, a name and a colon, or a dash marks a speaker."""

    suffixes: ClassVar[tuple[str, ...]] = (".vtt",)
    reader: ClassVar[str] = "webvtt"
    example: ClassVar[str] = "00:01:02.000 --> 00:01:04.500"
    opening: ClassVar[str] = r"WEBVTT|(?:.+\n)?(?:\d\d:){1,2}\d\d\.\d{3} -->"

    def parse(self, block: str) -> list[Cue] | None:
        import webvtt

        if _NO_CUE.match(block) and "-->" not in block:
            return None
        return [
            Cue(
                0,
                c.start_time.in_milliseconds() / 1000,
                c.end_time.in_milliseconds() / 1000,
                c.raw_text,
            )
            for c in webvtt.from_string(f"WEBVTT\n\n{block}").captions
        ]
