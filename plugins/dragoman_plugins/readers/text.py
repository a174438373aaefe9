"""Dialogs as typed transcripts, or utterances one a line."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise, starmap
from pathlib import Path
from typing import Any, ClassVar

from dragoman.corpus import dialogs_from_records, not_dialogs, utterances_from_records
from dragoman.data import Dialog, Utterance
from dragoman.errors import file_error
from dragoman.files import read_lines
from dragoman_plugins.readers.common.layouts import check_layout
from dragoman_plugins.readers.common.speakers import (
    Block,
    Speakers,
    count_turns,
    has_speakers,
    is_surely_transcript,
)
from dragoman_plugins.readers.common.tags import without_tags


@dataclass
class PlainText:
    """Lines of `Speaker: words`, with a blank line between dialogs; or one utterance a line."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt",)

    speakers: list[str] | None = None  # the only names that start a turn; [] if there are none

    def dialogs(self, path: Path) -> list[Dialog]:
        speakers, blocks = self._read(path)
        if self.speakers or has_speakers(blocks):
            return dialogs_from_records(path, _spoken(speakers, blocks))
        if self.speakers is None and 1 in (len(blocks), max(map(len, blocks))):
            raise not_dialogs(
                path,
                "with no speakers or groups of lines, this looks like utterances, not dialogs.",
                "If it holds dialogs, add reader=text 'reader.speakers=[]'.",
            )
        turns = ([{"text": without_tags(line.text)} for line in block] for block in blocks)
        return dialogs_from_records(path, _records(blocks, turns))

    def utterances(self, path: Path) -> list[Utterance]:
        speakers, blocks = self._read(path)
        if self.speakers or is_surely_transcript(blocks):
            return utterances_from_records(path, _spoken(speakers, blocks))
        texts = ((line.number, without_tags(line.text)) for block in blocks for line in block)
        return utterances_from_records(path, (pair for pair in texts if pair[1]))

    def _read(self, path: Path) -> tuple[Speakers, list[Block]]:
        speakers, texts = Speakers(path, self.speakers, "text"), list(read_lines(path))
        speakers.learn_names(text for _, text in texts)
        lines = starmap(speakers.line, texts)
        blocks = [list(block) for filled, block in groupby(lines, lambda x: bool(x.text)) if filled]
        if not blocks:
            raise file_error(path, None, "it has no text. Check that it was saved in full.")
        if self.speakers != []:
            check_layout(path, dict(texts), blocks)
        return speakers, blocks


def _spoken(speakers: Speakers, blocks: list[Block]) -> list[tuple[int, dict[str, Any]]]:
    if 2 * sum(count_turns(block) < 2 for block in blocks) > len(blocks):
        blocks = _single_spaced(speakers.split_inline_turns(blocks))
    return _records(blocks, speakers.turns(blocks))


def _records(
    blocks: list[Block], turns: Iterable[list[dict[str, str]]]
) -> list[tuple[int, dict[str, Any]]]:
    """Make each block's record, without the turns that have no words."""
    worded = ([turn for turn in each if turn["text"]] for each in turns)
    return [(b[0].number, {"turns": t}) for b, t in zip(blocks, worded, strict=True) if t]


def _single_spaced(blocks: list[Block]) -> list[Block]:
    """Join blocks where a blank line follows every turn, so that only a wider gap ends a dialog."""
    if any(count_turns(block) > 1 for block in blocks):
        return blocks
    gaps = [below[0].number - above[-1].number for above, below in pairwise(blocks)]
    joined, least = [list(blocks[0])], min(gaps, default=0)
    for gap, block in zip(gaps, blocks[1:], strict=True):
        if gap > least:
            joined.append([])
        joined[-1] += block
    return joined
