"""The base of the readers of meeting and chat exports, in which a heading starts each turn."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from dragoman.corpus import dialogs_from_records, normalise_text, utterances_from_records
from dragoman.data import Dialog, Utterance
from dragoman.errors import file_error
from dragoman.files import read_document, read_lines, suffix_of
from dragoman_plugins.readers.common.tags import without_tags

SAMPLE = 300  # lines, by which a file is recognised
MAX_TITLE = 20  # lines above the first turn
MAX_TURN_LINES = 20  # on average, in a file that is recognised
MAX_HEADING = 200  # characters, outside what is said

# "Transcribed by …", and Teams's "… stopped transcription" in its languages.
_NOTICE = re.compile(r"(?=.*tran?s[ck]ri).{1,200}(?<![.!?…])", re.IGNORECASE)

Headings = dict[int, re.Match[str]]  # by their index among the lines


class Message(NamedTuple):
    start: int  # its heading's index among the lines
    speaker: str | None
    text: str  # empty if nobody said it, as for a notice or a picture


@dataclass
class Export(ABC):
    """Reads a file as one dialog. Whatever stands above its first turn is a title."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt",)
    layout: ClassVar[str]  # completes "In this export, …", for a file that is not one

    @staticmethod
    @abstractmethod
    def messages(lines: Sequence[str]) -> list[Message]:
        """Find the turns in a file's lines. There are none if it has another layout."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if suffix_of(path) not in cls.suffixes:
            return False
        return cls.fits(lines := list(islice(_lines(path), SAMPLE)), cls.messages(lines))

    @classmethod
    def fits(cls, lines: Sequence[str], messages: Sequence[Message]) -> bool:
        """Whether these turns, which were found in the lines, are more than chance."""
        if not any(message.text for message in messages):
            return False
        filled = [bool(line) for line in lines]
        title = sum(filled[: messages[0].start])
        is_dense = sum(filled) <= MAX_TURN_LINES * len(messages)
        return is_dense and title <= (MAX_TITLE if len(messages) > 1 else 0)

    def dialogs(self, path: Path) -> list[Dialog]:
        turns = self._turns(path)
        return dialogs_from_records(path, [(turns[0][0], {"turns": [turn for _, turn in turns]})])

    def utterances(self, path: Path) -> list[Utterance]:
        return utterances_from_records(path, self._turns(path))

    def _turns(self, path: Path) -> list[tuple[int, dict[str, Any]]]:
        turns = [
            (message.start + 1, {"speaker": message.speaker, "text": text})
            for message in self.messages(list(_lines(path)))
            if (text := without_tags(normalise_text(message.text)))
        ]
        if not turns:
            advice = "For another layout, leave out `reader`, or save it as text with a line of"
            problem = f"no turn was found. In this export, {self.layout}. {advice}"
            raise file_error(path, None, f"{problem} 'Speaker: words' for each turn.")
        return turns


def _lines(path: Path) -> Iterable[str]:
    numbered = read_document(path) if suffix_of(path) == ".docx" else read_lines(path)
    return (line.strip() for _, line in numbered)


def best_headings(lines: Sequence[str], patterns: Iterable[re.Pattern[str]]) -> Headings:
    """Match the lines with each pattern, and keep the matches of the one that has most."""
    layouts = ({n: m for n, x in enumerate(lines) if (m := p.fullmatch(x))} for p in patterns)
    return max(layouts, key=len)


def under_headings(lines: Sequence[str], starts: Iterable[int]) -> list[tuple[int, list[str]]]:
    """Pair each heading's index with the lines that follow it, up to the next."""
    return [(a, list(lines[a + 1 : b])) for a, b in pairwise([*starts, len(lines)])]


def without_notices(body: Sequence[str], is_last: bool) -> list[str]:
    """Keep a turn's filled lines, but for the tool's own: they stand apart, or end the file."""
    filled = [n for n, line in enumerate(body) if line]
    return [
        body[n]
        for n in filled
        if n == filled[0]
        or not (_NOTICE.fullmatch(body[n]) and (not body[n - 1] or (is_last and n == filled[-1])))
    ]
