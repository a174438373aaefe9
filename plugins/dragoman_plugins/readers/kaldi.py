"""Kaldi's data folders. Lhotse's importer is of no use here, since it runs wav.scp's commands."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dragoman.corpus import not_dialogs
from dragoman.data import Dialog, Utterance
from dragoman.errors import file_error
from dragoman.files import read_lines
from dragoman_plugins.readers.common.languages import language_code
from dragoman_plugins.readers.common.segments import (
    Segment,
    as_dialogs,
    as_utterances,
    locate,
    warn_of_missing_audio,
)
from dragoman_plugins.readers.common.tags import without_tags

_NOT_A_FILE = re.compile(r"\|$|^-$|:\d+$|://")  # a command, stdin, a place in an archive, a URL


@dataclass
class Kaldi:
    """A Kaldi data folder: text, and perhaps segments, utt2spk, utt2lang and wav.scp."""

    suffixes: ClassVar[tuple[str, ...]] = ()

    @staticmethod
    def recognises(path: Path) -> bool:
        folder = _folder(path)
        others = (folder / name for name in ("utt2spk", "segments", "wav.scp"))
        return (folder / "text").is_file() and (folder == path or any(map(Path.is_file, others)))

    def dialogs(self, path: Path) -> list[Dialog]:
        folder = _folder(path)
        text = _KeyedFile(folder / "text", required=True)
        names = "segments", "utt2spk", "utt2lang", "wav.scp", "reco2file_and_channel"
        segments, speakers, langs, scp, calls = (_KeyedFile(folder / name) for name in names)
        if not segments.rows:
            problem = "with no 'segments' file, this holds utterances, not dialogs."
            raise not_dialogs(folder, problem)
        files = {
            recording: locate(source, scp.path)
            for recording, (_, source) in scp.rows.items()
            if source and not _NOT_A_FILE.search(source)
        }
        warn_of_missing_audio(scp.path, len(scp.rows) - len(files))
        found = []
        for name, (_, words) in text.rows.items():
            segment = _timed(segments, name)
            recording = str(segment.recording)
            if scp.value(recording):
                segment.audio = files.get(recording)
            segment.text, segment.speaker = without_tags(words, True), speakers.value(name)
            segment.lang = language_code(langs.value(name) or "")
            # The two sides of a telephone call are two recordings of one file.
            segment.recording = (calls.value(recording) or recording).split()[0]
            found.append(segment)
        return as_dialogs(segments.path, found)

    def utterances(self, path: Path) -> list[Utterance]:
        text = _KeyedFile(_folder(path) / "text", required=True)
        speakers = _KeyedFile(_folder(path) / "utt2spk").rows
        found = [
            Segment(
                n, without_tags(words, True), 0, None, speakers.get(name, (0, None))[1], id=name
            )
            for name, (n, words) in text.rows.items()
        ]
        return as_utterances(text.path, found)


class _KeyedFile:
    """Lines of a key and its value. `rows` gives each key its line's number and its value."""

    def __init__(self, path: Path, required: bool = False) -> None:
        self.path = path
        self.rows: dict[str, tuple[int, str]] = {}
        for number, line in read_lines(path) if required or path.exists() else []:
            if fields := line.strip().split(maxsplit=1):
                if fields[0] in self.rows:
                    problem = f"line {self.rows[fields[0]][0]} has {fields[0]!r} too. Remove one."
                    raise file_error(path, number, problem)
                self.rows[fields[0]] = number, "".join(fields[1:])

    def value(self, key: str) -> str | None:
        """Look up a key; None if there is no such file. One that is there must have every key."""
        if self.rows and key not in self.rows:
            problem = f"there is no line for {key!r}. Add it, or run Kaldi's fix_data_dir.sh."
            raise file_error(self.path, None, problem)
        return self.rows[key][1] if self.rows else None


def _folder(path: Path) -> Path:
    return path.parent if path.name == "text" and path.is_file() else path


def _timed(segments: _KeyedFile, name: str) -> Segment:
    """Parse an utterance's line in `segments`. An end of -1 is the recording's."""
    fields, line = str(segments.value(name)).split(), segments.rows[name][0]
    try:
        recording, start, end, *rest = fields
        (channel,) = map(int, rest) if rest else [None]
        times = float(start), None if float(end) == -1 else float(end)
    except ValueError:
        problem = "this is not UTTERANCE RECORDING START END, with times like 61.5. Correct it."
        raise file_error(segments.path, line, problem) from None
    return Segment(line, "", *times, channel=channel, recording=recording)
