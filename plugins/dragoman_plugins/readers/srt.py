"""SubRip subtitles."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dragoman.data import Dialog, Utterance
from dragoman_plugins.readers.segments import Segment, as_dialogs, as_utterances
from dragoman_plugins.readers.speakers import Speakers
from dragoman_plugins.readers.subtitles import Cue, read_cues, turns_of


@dataclass
class SubRip:
    """SRT subtitles as one dialog. A name and a colon, or a dash, marks a new speaker."""

    suffixes: ClassVar[tuple[str, ...]] = (".srt",)

    speakers: list[str] | None = None  # the only names that start a turn; [] if there are none

    def dialogs(self, path: Path) -> list[Dialog]:
        return as_dialogs(path, self._turns(path))

    def utterances(self, path: Path) -> list[Utterance]:
        return as_utterances(path, self._turns(path))

    def _turns(self, path: Path) -> list[Segment]:
        cues = read_cues(path, _parse, "00:01:02,000 --> 00:01:04,500")
        return turns_of(cues, Speakers(path, self.speakers, "srt"))


def _parse(block: str) -> list[Cue]:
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
