"""WebVTT captions."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dragoman.data import Dialog, Utterance
from dragoman_plugins.readers.segments import Segment, as_dialogs, as_utterances
from dragoman_plugins.readers.speakers import Speakers
from dragoman_plugins.readers.subtitles import Cue, read_cues, turns_of

_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")


@dataclass
class WebVTT:
    """WebVTT captions as one dialog. A voice tag, a name and a colon, or a dash marks a speaker."""

    suffixes: ClassVar[tuple[str, ...]] = (".vtt",)

    speakers: list[str] | None = None  # the only names that start a turn; [] if there are none

    def dialogs(self, path: Path) -> list[Dialog]:
        return as_dialogs(path, self._turns(path))

    def utterances(self, path: Path) -> list[Utterance]:
        return as_utterances(path, self._turns(path))

    def _turns(self, path: Path) -> list[Segment]:
        cues = read_cues(path, _parse, "00:01:02.000 --> 00:01:04.500")
        return turns_of(cues, Speakers(path, self.speakers, "webvtt"))


def _parse(block: str) -> list[Cue] | None:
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
