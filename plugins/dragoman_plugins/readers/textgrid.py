"""Praat's TextGrids.

They are parsed here because praatio fails on times that Praat writes with an exponent, and reads
a file that is cut short without a word.
"""

import re
from bisect import bisect
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import ClassVar

from dragoman.corpus import name_key, normalise_text
from dragoman.errors import file_error, unknown
from dragoman.files import decode, read_bytes
from dragoman_plugins.options import check_at_least
from dragoman_plugins.readers.common.segments import Segment, SegmentReader, audio_beside
from dragoman_plugins.readers.common.tags import without_tags

MAX_TIERS = 200

_KIND = r"(?:(.*)[-\s_.])??"  # after the speaker's name, as forced aligners write "Ann - words"
_WORDS = re.compile(rf"{_KIND}(?:words?|ort(?:-mau)?)", re.IGNORECASE)
_SPEECH = re.compile(rf"{_KIND}(?:utterances?|sentences?|text|transcript(?:ion)?)", re.IGNORECASE)
_OTHER = re.compile(
    rf"{_KIND}(?:phones?|phonemes?|syllables?|(?<!ort-)mau|kan|comments?|notes?)", re.IGNORECASE
)
_SILENCES = {"sil", "sp", "spn", "<p:>", "<sil>", "<eps>"}
_VALUE = re.compile(r'"(?P<string>(?:[^"]|"")*+)"|(?P<number>[-+]?\d\S*)|!.*|\S+')
_CHOOSE = "List the speakers' tiers, with reader=textgrid 'reader.tiers=[NAME,NAME]'."

Tier = tuple[str, list[Segment]]


@dataclass
class TextGrid(SegmentReader):
    """A Praat TextGrid as one dialog, in which each interval tier is a speaker."""

    suffixes: ClassVar[tuple[str, ...]] = (".textgrid",)

    tiers: list[str] | None = None  # the only ones to read
    pause: float = 0.5  # seconds of silence that end a turn, in a tier of single words

    def __post_init__(self) -> None:
        check_at_least(0, pause=self.pause)

    def segments(self, path: Path) -> list[Segment]:
        tiers, audio = _read(path), audio_beside(path)
        if self.tiers is None:
            tiers = _spoken(path, tiers)
        else:
            # A speaker need not be in every file of a corpus.
            wanted, names = {*map(name_key, self.tiers)}, [name for name, _ in tiers]
            if not (tiers := [tier for tier in tiers if name_key(tier[0]) in wanted]):
                raise unknown(f"tier in {path}:", ", ".join(self.tiers), names)
        segments = [
            replace(segment, speaker=_speaker(name), audio=audio)
            for name, found in tiers
            for segment in (self._joined(found) if _holds_words(name, found) else found)
        ]
        return sorted(segments, key=lambda segment: segment.start)

    def _joined(self, words: list[Segment]) -> list[Segment]:
        turns: list[list[Segment]] = []
        for word in words:
            if not turns or word.start - (turns[-1][-1].end or 0) > self.pause:
                turns.append([])
            turns[-1].append(word)
        return [replace(t[0], text=" ".join(w.text for w in t), end=t[-1].end) for t in turns]


def _read(path: Path) -> list[Tier]:
    """Read the interval tiers, without their silences."""
    data = read_bytes(path)
    refusal = "this is not a whole TextGrid in text form. In Praat, use 'Save as text file'."
    if data.startswith(b"ooBinaryFile"):
        raise file_error(path, None, refusal)
    values = _Values(decode(path, data))
    try:
        if not values.string().startswith("ooTextFile") or values.string() != "TextGrid":
            raise ValueError("another kind of file")
        count = values.numbers(3)[-1]
        if count > MAX_TIERS:
            raise file_error(path, None, f"it has more than {MAX_TIERS} tiers. Remove some.")
        tiers = [_tier(values) for _ in range(int(count))]
        if next(values.found, None):
            raise ValueError("more than the stated number of items")
    except (OverflowError, StopIteration, ValueError):
        raise file_error(path, values.line, refusal) from None
    return tiers


class _Values:
    """A file's strings and numbers. All else is comment, so the long and short forms are one."""

    def __init__(self, text: str) -> None:
        self.text, self.line, self.at = text, 1, 0
        self.found = (match for match in _VALUE.finditer(text) if match.lastgroup)

    def string(self) -> str:
        return normalise_text(self._next("string").replace('""', '"'))

    def numbers(self, count: int) -> list[float]:
        return [float(self._next("number")) for _ in range(count)]

    def _next(self, kind: str) -> str:
        match = next(self.found)
        self.line += self.text.count("\n", self.at, match.start())
        self.at = match.start()
        if match.lastgroup != kind:
            raise ValueError(f"not a {kind}")
        return match[kind]


def _tier(values: _Values) -> Tier:
    """Parse one tier. A tier of points has no segments."""
    kind, name, count = values.string(), values.string(), values.numbers(3)[-1]
    segments = []
    for _ in range(int(count)):
        times, label = values.numbers(1 if kind == "TextTier" else 2), values.string()
        label = label if label in _SILENCES else without_tags(label, is_speech_corpus=True)
        if len(times) == 2 and label and label not in _SILENCES:
            segments.append(Segment(values.line, label, times[0], times[1]))
    return name, segments


def _spoken(path: Path, tiers: list[Tier]) -> list[Tier]:
    """Leave out the tiers that annotate speech, and refuse one that only seems to."""
    tiers = [(name, found) for name, found in tiers if found and not _OTHER.fullmatch(name)]
    whole = {_speaker(name) for name, _ in tiers if not _WORDS.fullmatch(name)}
    tiers = [t for t in tiers if not (_WORDS.fullmatch(t[0]) and _speaker(t[0]) in whole)]
    for (one, these), (other, those) in combinations(tiers, 2):
        shared = len({s.start for s in these} & {s.start for s in those})
        together = min(_share_within(these, those), _share_within(those, these))
        if 2 * shared > min(len(these), len(those)) or together > 0.8:
            problem = f"the tiers {one!r} and {other!r} seem to describe the same speech."
            raise file_error(path, None, f"{problem} {_CHOOSE}")
    return tiers


def _share_within(these: list[Segment], those: list[Segment]) -> float:
    """Return the share of these segments whose middle lies in one of those."""
    edges = [time for s in those for time in (s.start, s.end or 0)]
    return sum(bisect(edges, (s.start + (s.end or 0)) / 2) % 2 for s in these) / len(these)


def _speaker(tier: str) -> str | None:
    match = _WORDS.fullmatch(tier) or _SPEECH.fullmatch(tier)
    return (match[1] or "").rstrip("- _.") or None if match else tier


def _holds_words(name: str, found: list[Segment]) -> bool:
    if _WORDS.fullmatch(name):
        return True
    single = len(found) >= 5 and not any(" " in segment.text for segment in found)
    return single and median((s.end or 0) - s.start for s in found) < 0.6
