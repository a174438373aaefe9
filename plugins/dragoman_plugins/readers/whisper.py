"""The JSON that Whisper and its offshoots write."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from dragoman.errors import file_error
from dragoman.files import read_json
from dragoman.languages import Language, is_in, same_language
from dragoman_plugins.readers.common.json_files import JSON_SUFFIXES, first_keys, lower_keys
from dragoman_plugins.readers.common.languages import language_code
from dragoman_plugins.readers.common.segments import (
    Segment,
    SegmentReader,
    audio_beside,
    extend_turn,
)
from dragoman_plugins.readers.common.tags import without_tags

_LISTS = "segments", "transcription", "chunks"  # of Whisper and WhisperX, whisper.cpp, transformers
_OURS = {"turns", "label", "intent", "category", "translation", "supervisions"}
_OF_SEGMENT = {"start", "end", "text"}
_KEEP_BYTES = "surrogateescape"
_FORMAT = 'Whisper writes {"segments": [{"start": 0.0, "end": 2.5, "text": "Hello."}]}.'


@dataclass
class WhisperJson(SegmentReader):
    """A transcript by Whisper, WhisperX, whisper.cpp or transformers, as one dialog."""

    suffixes: ClassVar[tuple[str, ...]] = JSON_SUFFIXES

    @staticmethod
    def recognises(path: Path) -> bool:
        if not (keys := first_keys(path)) or keys & _OURS:
            return False
        first = lower_keys(next(read_json(path, "replace"))[1])
        if keys >= _OF_SEGMENT:  # a bare list of segments
            is_plain = "seek" in keys or keys <= {*_OF_SEGMENT, "speaker", "words", "avg_logprob"}
            return is_plain and isinstance(first["start"], int | float)
        segments = _segments_in(first)
        return segments is not None and all("text" in lower_keys(each) for each in segments[:1])

    def segments(self, path: Path) -> Iterator[Segment]:
        """Yield each result's segments, with those of one sentence joined."""
        # whisper.cpp writes each token's bytes, and a token may hold a part of a character.
        records = [(line, lower_keys(record)) for line, record in read_json(path, _KEEP_BYTES)]
        # Other tools write such lists too, with a whole utterance an item, so those stay apart.
        if is_bare := all("start" in record for _, record in records):
            records = [(1, {"segments": [record for _, record in records]})]
        audio = audio_beside(path) if len(records) == 1 else None
        for number, (line, result) in enumerate(records, 1):
            if (segments := _segments_in(result)) is None:
                raise file_error(path, line, f"there is no list of segments. {_FORMAT}")
            found = list(_parsed(path, line, segments))
            lang = result.get("language") or lower_keys(result.get("result")).get("language")
            lang = language_code(lang) if isinstance(lang, str) else None
            is_translated = _is_translated(result, " ".join(each.text for each in found), lang)
            turns: list[Segment] = []
            for segment in found:
                segment.recording = str(number)
                # A translation is no transcript of the recording.
                segment.lang, segment.audio = ("en", None) if is_translated else (lang, audio)
                if segment.text and is_bare:
                    turns.append(segment)
                elif segment.text:
                    extend_turn(turns, segment)
            yield from turns


def _segments_in(result: dict[str, Any]) -> list[Any] | None:
    return next((result[key] for key in _LISTS if isinstance(result.get(key), list)), None)


def _parsed(path: Path, line: int, segments: list[Any]) -> Iterator[Segment]:
    """Parse a result's segments. One that ends inside a character is joined to the next."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    text, start = "", None
    for count, fields in enumerate(map(lower_keys, segments), 1):
        try:
            text += decoder.decode(
                fields["text"].encode(errors=_KEEP_BYTES), count == len(segments)
            )
            times, speaker = _times(fields), fields.get("speaker")
            str(speaker).encode()
        except UnicodeError:
            problem = f"segment {count} is not UTF-8 text. Save the file as UTF-8, or name its"
            advice = "encoding, as in corpus.encoding=windows-1252."
            raise file_error(path, line, f"{problem} {advice}") from None
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            problem = f"segment {count} lacks its text or its times. {_FORMAT}"
            raise file_error(path, line, problem) from None
        start = times[0] if start is None else start
        if not decoder.getstate()[0]:
            yield Segment(line, without_tags(text.strip(), True), start, times[1], speaker)
            text, start = "", None


def _is_translated(result: dict[str, Any], text: str, spoken: str | None) -> bool:
    """Tell whether Whisper translated the speech, which it does only into English.

    Its own command records just the spoken language, so there the text has to show it.
    """
    if result.get("task") == "translate":
        return True
    if spoken and same_language(spoken, "en"):
        return False
    if lower_keys(result.get("params")).get("translate"):
        return True
    return spoken is not None and is_in(text, Language.of("en"), Language.of(spoken))


def _times(fields: dict[str, Any]) -> tuple[float, float | None]:
    if "offsets" in fields:
        return fields["offsets"]["from"] / 1000, fields["offsets"]["to"] / 1000
    start, end = fields.get("timestamp") or (fields["start"], fields["end"])
    return float(start), None if end is None else float(end)
