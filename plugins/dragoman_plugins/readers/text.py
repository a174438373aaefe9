"""Dialogs as typed transcripts, or utterances one a line."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, starmap
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from dragoman.data import Dialog, Utterance
from dragoman.errors import file_error
from dragoman.files import read_lines
from dragoman.records import NOT_DIALOGS, dialogs_from_records, utterances_from_records

_NAMED = re.compile(
    r"""(?:\[[\d:.]+\]\s*)?          # a time stamp
        ([^:：]{1,60}) [:：]
        (?! // | (?<=\d.)\d\d )      # neither a URL nor a time of day
        (.*)""",
    re.VERBOSE,
)
_PUNCTUATION = frozenset(',;!?"“”，。！？')
_LIST_SPEAKERS = "To say who speaks, list the names in the reader's option `speakers`"


class _Line(NamedTuple):
    number: int
    text: str
    name: str | None  # who seems to be speaking
    words: str  # what follows the name


@dataclass
class Transcript:
    """Lines of `Speaker: words`, with a blank line between dialogs; or one utterance a line."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt",)

    speakers: list[str] | None = None  # the only names that start a turn; [] if there are none

    def dialogs(self, path: Path) -> list[Dialog]:
        blocks = self._blocks(path)
        if self.speakers or _has_speakers(blocks):
            turns = self._spoken(path, blocks)
        elif self.speakers is None and 1 in (len(blocks), max(map(len, blocks))):
            raise file_error(
                path,
                None,
                "with no speakers or groups of lines, this looks like utterances, not dialogs. "
                f"{NOT_DIALOGS} If it holds dialogs, set the reader's option `speakers` to [].",
            )
        else:
            turns = [[{"text": line.text} for line in block] for block in blocks]
        records = ((b[0].number, {"turns": t}) for b, t in zip(blocks, turns, strict=True))
        return dialogs_from_records(path, records)

    def utterances(self, path: Path) -> list[Utterance]:
        blocks = self._blocks(path)
        if self.speakers or _is_surely_transcript(blocks):
            spoken = zip(blocks, self._spoken(path, blocks), strict=True)
            return utterances_from_records(path, ((b[0].number, {"turns": t}) for b, t in spoken))
        return utterances_from_records(path, ((x.number, x.text) for b in blocks for x in b))

    def _blocks(self, path: Path) -> list[list[_Line]]:
        groups = groupby(starmap(self._line, read_lines(path)), key=lambda line: bool(line.text))
        return [list(lines) for filled, lines in groups if filled]

    def _spoken(self, path: Path, blocks: list[list[_Line]]) -> list[list[dict[str, str]]]:
        counts = Counter(line.name for block in blocks for line in block)
        return [self._turns(path, block, counts) for block in blocks]

    def _line(self, number: int, text: str) -> _Line:
        text = unicodedata.normalize("NFC", text.strip())
        match = _NAMED.match(text)
        if match and self._is_speaker(name := " ".join(match[1].split())):
            return _Line(number, text, name, match[2].strip())
        return _Line(number, text, None, text)

    def _is_speaker(self, name: str) -> bool:
        if self.speakers is not None:
            return name.casefold() in map(str.casefold, self.speakers)
        return 0 < len(name.split()) <= 4 and _PUNCTUATION.isdisjoint(name)

    def _turns(self, path: Path, block: list[_Line], counts: Counter[Any]) -> list[dict[str, str]]:
        turns: list[tuple[str, list[str]]] = []
        for line in block:
            if line.name:
                if turns and not self.speakers and counts[line.name] == 1 and _is_prose(line.name):
                    problem = f"{line.name!r} may be a speaker or part of the turn above."
                    raise file_error(path, line.number, f"{problem} {_LIST_SPEAKERS}.")
                turns.append((line.name, []))
            elif not turns:
                raise file_error(
                    path,
                    line.number,
                    "a dialog starts here without 'Speaker:'. Add the speaker, or remove this line "
                    f"or the blank one above it. {_LIST_SPEAKERS}, or [] if there are none.",
                )
            turns[-1][1].append(line.words)
        return [{"speaker": name, "text": " ".join(words)} for name, words in turns]


def _has_speakers(blocks: list[list[_Line]]) -> bool:
    """Tells a transcript, whose turns may be long, from plain lines with the odd colon."""
    named = [bool(line.name) for block in blocks for line in block]
    share = sum(named) / len(named)
    opened = sum(bool(block[0].name) for block in blocks) / len(blocks)
    return share >= 0.5 or (sum(named) > 1 and (share >= 0.2 or opened > 0.5))


def _is_surely_transcript(blocks: list[list[_Line]]) -> bool:
    """Stricter than `_has_speakers`: a wrong yes would cut words off utterances and join them."""
    counts = Counter(line.name for block in blocks for line in block)
    named = [count for name, count in counts.items() if name]
    recurring = sum(count for count in named if count > 1)
    opened = all(block[0].name for block in blocks)
    return opened and len(named) > 1 and 3 * recurring >= counts.total()


def _is_prose(name: str) -> bool:
    """Whether it reads as the start of a sentence: "Two things" does, and "Speaker B" not."""
    words = name.split()
    return len(words) > 1 and words[-1].isalpha() and words[-1].islower() and len(words[-1]) > 1
