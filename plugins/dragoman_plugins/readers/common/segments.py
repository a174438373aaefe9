"""Turns timed segments of recordings into dialogs or utterances."""

import os
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dragoman.corpus import (
    checked_clip,
    checked_nbest,
    dialogs_from_records,
    not_dialogs,
    utterances_from_records,
)
from dragoman.data import Dialog, Utterance
from dragoman.errors import DragomanError, file_error
from dragoman.files import stem_of
from dragoman.progress import tell

MAX_GAP = 2.0  # seconds within a sentence
MAX_TURN = 25.0  # seconds, so that captions with no full stops still give turns

_ENDED = re.compile(r"""[.!?…。！？؟۔।]["'”“’»)」]*$""")
_ELLIPSES = ("...", "…")
_AUDIO = (".wav", ".flac", ".sph", ".mp3", ".m4a", ".ogg", ".opus", ".webm", ".mp4", ".mkv", ".mov")


@dataclass
class Segment:
    """Something said in a recording, from `start` to `end` seconds. None is to its very end."""

    line: int
    text: str
    start: float
    end: float | None
    speaker: str | None = None
    audio: str | None = None
    channel: int | None = None
    lang: str | None = None
    recording: str | None = None  # None in a file that transcribes only one
    id: str | None = None
    nbest: Any = None


class SegmentReader(ABC):
    """The base of the readers whose files list timed segments."""

    @abstractmethod
    def segments(self, path: Path) -> Iterable[Segment]:
        """Parse a file into a segment for each turn."""

    def dialogs(self, path: Path) -> list[Dialog]:
        return as_dialogs(path, self.segments(path))

    def utterances(self, path: Path) -> list[Utterance]:
        return as_utterances(path, self.segments(path))


def as_dialogs(path: Path, segments: Iterable[Segment]) -> list[Dialog]:
    """Make a dialog of each recording, with its turns in the order in which they start."""
    recordings = defaultdict(list)
    for segment in segments:
        recordings[segment.recording].append(segment)
    if len(recordings) > 1 and all(len(inside) == 1 for inside in recordings.values()):
        problem = "each recording has one segment, so this holds utterances, not dialogs."
        raise not_dialogs(path, problem)
    records, times = [], []
    for name, inside in recordings.items():
        inside.sort(key=lambda s: s.start)
        turns = [_turn(path, s) for s in inside]
        # A corpus may have a recording in which nothing was transcribed.
        if any(turn["text"].strip() for turn in turns):
            records.append((inside[0].line, {"id": name, "turns": turns}))
            times.append(tuple((s.start, s.end or s.start) for s in inside))
    dialogs = dialogs_from_records(path, records)
    return [replace(dialog, times=each) for dialog, each in zip(dialogs, times, strict=True)]


def as_utterances(path: Path, segments: Iterable[Segment]) -> list[Utterance]:
    keys = "id", "text", "speaker", "lang"
    return utterances_from_records(
        path, ((s.line, {key: getattr(s, key) for key in keys}) for s in segments)
    )


def extend_turn(turns: list[Segment], segment: Segment) -> None:
    """Add a segment to the last turn if it ends that speaker's sentence, or else as a new one."""
    if turns and turns[-1].speaker == segment.speaker and _runs_on(turns[-1], segment):
        last = turns.pop()
        text = f"{last.text.rstrip('.… ')} {segment.text.lstrip('.… ')}"
        segment = replace(last, text=text, end=segment.end, audio=last.audio and segment.audio)
    turns.append(segment)


def _runs_on(last: Segment, turn: Segment) -> bool:
    if turn.start - (last.end or 0) > MAX_GAP or (turn.end or 0) - last.start > MAX_TURN:
        return False
    if last.text.endswith(_ELLIPSES):
        return turn.text.startswith(_ELLIPSES) or turn.text[0].islower()
    return not _ENDED.search(last.text)


def audio_beside(path: Path) -> str | None:
    """Find the recording that has a transcript's name: call.wav for call.vtt or call.en.vtt."""
    stems = dict.fromkeys([stem_of(path), stem_of(path).rpartition(".")[0] or stem_of(path)])
    names = (stem + suffix for stem in stems for s in _AUDIO for suffix in (s, s.upper()))
    return next(filter(os.path.isfile, (str(path.absolute().parent / n) for n in names)), None)


def locate(audio: str, manifest: Path) -> str:
    """Resolve a recipe's audio path: from the current folder, or one above its manifest."""
    above = manifest.absolute().parents
    places = [os.path.join(folder, audio) for folder in (Path.cwd(), *above)]
    return next(filter(os.path.isfile, places), places[1])


def warn_of_missing_audio(path: Path, count: int) -> None:
    if count:
        tell(
            f"{path}: {count} recording(s) are not plain files, so their turns have no audio. "
            "Commands are never run, nor URLs fetched."
        )


def _turn(path: Path, s: Segment) -> dict[str, Any]:
    try:
        span = checked_clip(s.audio or "", s.start, s.end, s.channel)
        nbest = None if s.nbest is None else checked_nbest(s.nbest, '"nbest"')
    except DragomanError as error:
        raise file_error(path, s.line, str(error)) from None
    turn = {"text": s.text, "speaker": s.speaker, "lang": s.lang}
    return turn | {"audio": s.audio and span, "nbest": nbest}
