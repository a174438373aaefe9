"""Joins subtitles' cues into turns."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import groupby, islice
from pathlib import Path
from typing import ClassVar, NamedTuple

from dragoman.corpus import name_key, normalise_text
from dragoman.errors import file_error
from dragoman.files import read_lines, suffix_of
from dragoman_plugins.readers.common.segments import (
    Segment,
    SegmentReader,
    audio_beside,
    extend_turn,
)
from dragoman_plugins.readers.common.speakers import ScriptLine, Speakers, has_speakers, is_prose
from dragoman_plugins.readers.common.tags import without_sounds, without_tags

MAX_CUE = 5000  # characters; the libraries' patterns are slow on much more

_TIMES = re.compile(r"^.*?(?:-->|\d:\d\d[.,]\d+ ?[-–—]+ ?>)", re.MULTILINE)  # however mangled
_EMPTY = re.compile(r"(?:.*\n)?[\d:.,]+ --> [\d:.,]+(?: \w+:\S+)*")  # times, and no text
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(
    r"<rt>[^<]*|</?(?i:[bciusv]|br|p|div|em|strong|font|span|lang|ruby|rt)(?:[\s./][^<>]*)?>|<\d[\d:.]*>|\{\\[^{}]*\}"
)
_NOTES = re.compile("[♪♫]")
_DASH = re.compile(r"^(?:[-‐–—](?![-\d])|>>+)\s*")
_NEXT_DASH = re.compile(r"(?<=[.!?…])\s+(?=[-‐–—])|\s+(?=>>)")


class Cue(NamedTuple):
    line: int
    start: float
    end: float
    text: str  # with its markup


@dataclass
class _Piece:
    """What one speaker says in one cue."""

    text: str
    speaker: str | None
    marked: bool  # as a change of speaker, by a name or a dash


@dataclass
class Subtitles(SegmentReader):
    """Base of the subtitle readers, which differ only in how they parse a cue."""

    reader: ClassVar[str]  # its name, for advice
    example: ClassVar[str]  # of a cue's times
    opening: ClassVar[str]  # the pattern of a file's first lines

    speakers: list[str] | None = None  # the only names that start a turn; [] if there are none

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Whether this is a .txt file that opens with a cue, as renamed subtitles do."""
        if suffix_of(path) != ".txt":
            return False
        opening = "\n".join(line.strip() for _, line in islice(read_lines(path), 5))
        return bool(re.match(cls.opening, opening.strip()))

    @abstractmethod
    def parse(self, block: str) -> list[Cue] | None:
        """Parse the cues in a block of lines; None for a block that is rightly no cue."""

    def segments(self, path: Path) -> list[Segment]:
        return _turns_of(self._cues(path), Speakers(path, self.speakers, self.reader))

    def _cues(self, path: Path) -> list[Cue]:
        """Read a block at a time, since the libraries pass over what they cannot parse."""
        cues = []
        for number, block in _blocks(path):
            if len(block) > MAX_CUE:
                problem = f"the cue has more than {MAX_CUE:,} characters. Break it up."
                raise file_error(path, number, problem)
            if (found := self.parse(block)) is None:
                continue
            if not found and _EMPTY.fullmatch(block):
                continue
            if not found or len(found) != len(_TIMES.findall(block)):
                problem = f"a cue's times are missing or malformed. Write them like {self.example}"
                raise file_error(path, number, f"{problem}, with no blank line in the cue.")
            cues += [cue._replace(line=number) for cue in found]
        return sorted(cues, key=lambda cue: cue.start)


def _blocks(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the blocks between blank lines, each with its first line's number."""
    lines: list[tuple[int, str]] = []
    free = False  # whether a cue's first line was blank, as automatic captions keep it
    for number, line in read_lines(path):
        text = normalise_text(line)
        if free and not text:
            continue
        if free and (_TIMES.match(text) or text.isdecimal()):
            lines.append((number, ""))  # so the cue was empty
        if not (free := not text and bool(lines) and "-->" in lines[-1][1]):
            lines.append((number, text))
    for filled, group in groupby(lines, lambda line: bool(line[1])):
        if filled:
            numbers, texts = zip(*group, strict=True)
            yield numbers[0], "\n".join(texts)


def _turns_of(cues: list[Cue], speakers: Speakers) -> list[Segment]:
    """Make turns: one speaker's sentence, or several in one cue. A turn may run over cues."""
    audio = audio_beside(speakers.path)
    voiced = any(_VOICE.search(cue.text) for cue in cues)
    shown = list(_without_repeats(cues))
    names = set() if voiced and not speakers.listed else _names(shown, speakers)
    turns: list[Segment] = []
    for cue in shown:
        pieces = _pieces(cue, speakers, names)
        for piece in pieces:
            # Where two speak in one cue, its times are not those of either.
            own = audio if len(pieces) == 1 else None
            turn = Segment(cue.line, piece.text, cue.start, cue.end, piece.speaker, own)
            if turns and not piece.marked:
                turn.speaker = turns[-1].speaker
            if piece.speaker or not piece.marked:
                extend_turn(turns, turn)
            else:  # a dash, so somebody else
                turns.append(turn)
    return turns


def _without_repeats(cues: list[Cue]) -> Iterator[Cue]:
    """Drop the lines that roll-up captions show again at the top of the next cue."""
    above: list[str] = []
    end = -1.0
    for cue in cues:
        lines = cue.text.split("\n")
        shown = [_MARKUP.sub("", line).strip() for line in lines]
        rolled = cue.start <= end and (len(lines) > 1 or cue.end - cue.start < 0.05)
        sizes = range(min(len(above), len(lines), 3), 0, -1) if rolled else ()
        repeated = next((n for n in sizes if above[-n:] == shown[:n]), 0)
        yield cue._replace(text="\n".join(lines[repeated:]))
        above, end = shown, cue.end


def _lines(text: str, speakers: Speakers) -> Iterator[tuple[bool, ScriptLine]]:
    """Yield a cue's lines without markup and sounds, each with whether a dash started it."""
    for line in without_sounds(_NOTES.sub("", unescape(_MARKUP.sub("", text)))).split("\n"):
        line = line.strip()
        for part in _NEXT_DASH.split(line) if _DASH.match(line) or ">>" in line else [line]:
            yield bool(_DASH.match(part)), speakers.line(0, _DASH.sub("", part))


def _names(cues: list[Cue], speakers: Speakers) -> set[str]:
    """Find the speakers: names that recur or are in capitals, or any if naming is the rule."""
    lines = [[line.text for _, line in _lines(cue.text, speakers)] for cue in cues]
    usual = speakers.learn_names(next(filter(None, texts), "") for texts in lines)
    blocks = [[speakers.line(0, text) for text in texts] for texts in lines]
    names = [line.name for block in blocks for line in block if line.name]
    counts = Counter(map(name_key, names))
    if speakers.listed or not names:
        return set(counts)
    often = has_speakers(blocks) and len(counts) > 1
    return usual | {
        name_key(name)
        for name in names
        if name.isupper() or (not is_prose(name) and (often or counts[name_key(name)] > 2))
    }


def _pieces(cue: Cue, speakers: Speakers, names: set[str]) -> list[_Piece]:
    pieces = [_Piece("", None, False)]
    spans = _VOICE.split(cue.text)
    for voice, text in zip([None, *spans[1::2]], spans[::2], strict=True):
        voice = voice and unescape(voice).strip()
        if voice and voice != pieces[-1].speaker:
            pieces.append(_Piece("", voice, True))
        for dashed, line in _lines(text, speakers):
            name = line.name if line.name and name_key(line.name) in names else None
            if (name and name != pieces[-1].speaker) or (dashed and not voice and not name):
                pieces.append(_Piece("", name, True))
            words = without_tags(line.words if name else line.text)
            pieces[-1].text = f"{pieces[-1].text} {words}".strip()
    return [piece for piece in pieces if piece.text]
