"""Lhotse's manifests. Its own loaders set no limits and run commands, so it sees only records."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

from dragoman.data import Dialog, Utterance
from dragoman.errors import file_error
from dragoman.extras import require
from dragoman.files import read_json, suffix_of
from dragoman_plugins.readers.common.json_files import JSON_SUFFIXES, first_keys
from dragoman_plugins.readers.common.languages import language_code
from dragoman_plugins.readers.common.segments import (
    Segment,
    as_dialogs,
    as_utterances,
    locate,
    warn_of_missing_audio,
)
from dragoman_plugins.readers.common.tags import without_tags

_MANIFEST_KEYS = [
    {"recording_id", "start", "duration"},
    {"supervisions", "start", "duration"},
    {"tracks", "type"},
    {"sources", "sampling_rate"},
]
_FAULTS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


@dataclass
class Lhotse:
    """A Lhotse manifest of cuts, or of supervisions with their recordings beside them."""

    suffixes: ClassVar[tuple[str, ...]] = JSON_SUFFIXES

    @staticmethod
    def recognises(path: Path) -> bool:
        if path.is_dir():
            return any(map(Lhotse.recognises, _manifests(path)))
        keys = first_keys(path)
        return any(markers <= keys for markers in _MANIFEST_KEYS)

    def dialogs(self, path: Path) -> list[Dialog]:
        path = _chosen(path)
        found = list(_supervised(path, _recordings_beside(path)))
        located = cache(partial(locate, manifest=path))
        for segment, _ in found:
            segment.audio = segment.audio and located(segment.audio)
        warn_of_missing_audio(
            path, len({s.recording for s, recorded in found if recorded and not s.audio})
        )
        return as_dialogs(path, (segment for segment, _ in found))

    def utterances(self, path: Path) -> list[Utterance]:
        path = _chosen(path)
        return as_utterances(path, (segment for segment, _ in _supervised(path, {})))


def _manifests(folder: Path) -> list[Path]:
    files = (file for file in sorted(folder.iterdir()) if suffix_of(file) in JSON_SUFFIXES)
    return [file for file in files if "supervisions" in file.name or "cuts" in file.name]


def _chosen(path: Path) -> Path:
    manifests = _manifests(path) if path.is_dir() else [path]
    if len(manifests) != 1:
        names = ", ".join(file.name for file in manifests)
        raise file_error(path, None, f"name one manifest of cuts or supervisions in it: {names}.")
    return manifests[0]


def _recordings_beside(path: Path) -> dict[str, Any]:
    beside = path.with_name(path.name.replace("supervisions", "recordings"))
    if beside == path or not beside.is_file():
        return {}
    return {str(item.id): item for _, item in _items(beside) if hasattr(item, "sources")}


def _items(path: Path) -> Iterator[tuple[int, Any]]:
    serialization = require("lhotse.serialization", "lhotse")
    for line, record in read_json(path):
        try:
            with warnings.catch_warnings(action="ignore"):  # of manifests from old versions
                item = serialization.deserialize_item(record)
        except Exception as error:  # Lhotse lets through whatever the damage happens to raise
            raise _malformed(path, line, error) from error
        yield line, item


def _supervised(path: Path, recordings: dict[str, Any]) -> Iterator[tuple[Segment, bool]]:
    """Yield each supervision as a segment, and whether its recording is known."""
    seen = set()
    for line, item in _items(path):
        if hasattr(item, "sources"):
            raise file_error(path, line, "this is a recording. Name the supervisions or the cuts.")
        try:
            for supervision, offset, recording in _placed(item, recordings):
                segment = _segment(line, supervision, offset, recording)
                # Cuts that overlap repeat a supervision.
                if (key := (segment.id, segment.recording, round(segment.start, 2))) not in seen:
                    seen.add(key)
                    yield segment, recording is not None
        except _FAULTS as error:
            raise _malformed(path, line, error) from error


def _placed(item: Any, recordings: dict[str, Any]) -> Iterator[tuple[Any, float, Any]]:
    """Yield an item's supervisions, each with the time that it counts from and its recording."""
    if hasattr(item, "tracks"):
        for track in item.tracks:
            yield from _placed(track.cut, recordings)
    elif hasattr(item, "supervisions"):
        for supervision in item.supervisions:
            yield supervision, item.start, item.recording
    else:
        yield item, 0.0, recordings.get(str(item.recording_id))


def _segment(line: int, supervision: Any, offset: float, recording: Any) -> Segment:
    if not isinstance(text := supervision.text or "", str):
        raise TypeError("its text is not a string")
    # Sums of times carry rounding errors, which can put a start just before 0.
    start = round(float(offset + supervision.start), 6) + 0.0
    end = round(start + supervision.duration, 6)
    text = without_tags(text, is_speech_corpus=True)
    segment = Segment(line, text, start, end, supervision.speaker, id=str(supervision.id))
    segment.recording = str(supervision.recording_id)
    segment.lang = language_code(supervision.language or "")
    segment.nbest = (supervision.custom or {}).get("nbest")
    if recording is not None:
        segment.audio, segment.channel = _source(recording, supervision.channel)
    return segment


def _source(recording: Any, channel: int | list[int]) -> tuple[str | None, int | None]:
    """Find the file that holds a channel, and its index there. Transforms may move times."""
    names = (
        t["name"] if isinstance(t, dict) else type(t).__name__ for t in recording.transforms or []
    )
    if all(name == "Resample" for name in names):
        first, *others = channel if isinstance(channel, list) else [channel]
        for source in recording.sources:
            if source.type == "file" and first in source.channels:
                mixed = others or len(source.channels) == 1
                return str(source.source), None if mixed else source.channels.index(first)
    return None, None


def _malformed(path: Path, line: int, error: Exception) -> Exception:
    problem = f"this is not a Lhotse cut or supervision ({str(error)[:200]!r})."
    return file_error(path, line, f"{problem} Write the manifest again with Lhotse.")
