"""NIST's segment time marks (STM), the references that sclite scores against.

They are parsed here because pyannote.database drops their words, and meeteval needs a compiler.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

from dragoman.corpus import normalise_text
from dragoman.errors import file_error
from dragoman.files import read_lines
from dragoman_plugins.readers.common.segments import Segment, SegmentReader, audio_beside
from dragoman_plugins.readers.common.tags import without_tags

_FIELDS = "RECORDING CHANNEL SPEAKER START END WORDS"
_LABEL = re.compile(r"^<[^<>\s]*>")
_ALTERNATIVES = re.compile(r"\{([^{}/]*)/[^{}]*\}")
_NO_WORD = re.compile(r"(?i)@|\(?%\w+\)?|ignore_time_segment_in_scoring")
_OPTIONAL = re.compile(r"^\((\S+)\)$|\(\d\)$")  # or the number of a pronunciation: "the(2)"
_CHANNELS = {"a": 0, "1": 0, "b": 1, "2": 1}


@dataclass
class Stm(SegmentReader):
    """An STM file, in which each recording is a dialog."""

    suffixes: ClassVar[tuple[str, ...]] = (".stm",)

    def segments(self, path: Path) -> list[Segment]:
        found, channels = [], defaultdict(set)
        for number, line in read_lines(path):
            if not (line := normalise_text(line)) or line.startswith(";;"):
                continue
            try:
                recording, channel, speaker, start, end, *rest = line.split(maxsplit=5)
                segment = Segment(number, _words("".join(rest)), float(start), float(end), speaker)
            except ValueError:
                problem = f"this is not {_FIELDS}, with times like 61.5. Correct it."
                raise file_error(path, number, problem) from None
            segment.recording, segment.channel = recording, _CHANNELS.get(channel.lower())
            channels[recording].add(channel)
            if segment.text:
                found.append(segment)
        audio_of = cache(lambda recording: audio_beside(path.parent / f"{recording}.stm"))
        for segment in found:
            segment.audio = audio_of(segment.recording)
            if not channels[str(segment.recording)] & {"2", "B", "b"}:
                segment.channel = None  # a file of one channel calls it 1 or A, and may be a mix
        return found


def _words(text: str) -> str:
    """Take the first of each set of alternatives, and drop what is only there for scoring."""
    words = without_tags(_ALTERNATIVES.sub(r"\1", _LABEL.sub("", text)), True).split()
    return " ".join(_OPTIONAL.sub(r"\1", word) for word in words if not _NO_WORD.fullmatch(word))
