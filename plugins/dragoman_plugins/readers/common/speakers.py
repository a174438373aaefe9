"""Finds the speakers and turns in text that is typed as `Speaker: words`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from dragoman.corpus import name_key, normalise_text
from dragoman.errors import file_error
from dragoman_plugins.readers.common.tags import without_tags

USUAL = 0.8  # the share of lines that open with a name, in a file that names every turn

_COLON = r"[:：](?!//|(?<=\d.)\d\d)"  # neither in a URL nor in a time of day
_NAMED = re.compile(rf"(?:\[[\d:.]+\]\s*)?([^:：]{{1,100}}){_COLON}(.*)")  # after a time stamp
_BRACKETS = re.compile(r"^\[([^\[\]]+)\]$")  # as in "[SPEAKER_00]: Hello"
_NEVER_IN_NAME = frozenset("!?。！？؟")
_PUNCTUATION = frozenset(',;!?"“”„«»，。！？،؛؟')
_SENTENCE_END = re.compile(r"""(?:(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)[.!?…؟।|]["”“’')]?\s+|[。！？])""")
_LAST_WORD = re.compile(r"(?<!\S)[^\W\d]\S*(?: (?:\d+|[A-Z]))?\s*$")  # or "Speaker 2"


class ScriptLine(NamedTuple):
    number: int
    text: str
    name: str | None  # who seems to be speaking
    words: str  # what follows the name


Block = list[ScriptLine]  # a dialog's


@dataclass
class Speakers:
    """Finds the names that start turns. `listed` are the only ones, if the user has given any."""

    path: Path
    listed: list[str] | None
    reader: str  # its name, for advice
    _learned: set[str] = field(default_factory=set, init=False)

    @property
    def advice(self) -> str:
        return f"To say who speaks, add reader={self.reader} 'reader.speakers=[NAME,NAME]'"

    def learn_names(self, texts: Iterable[str]) -> set[str]:
        """Learn the names of any form, such as "Okafor, Tom", from the lines that they open.

        Return all the names, by `name_key`, if nearly every line has one.
        """
        matches = [_NAMED.match(text) for text in map(normalise_text, texts) if text]
        counts = Counter(_bare(match[1]) for match in matches if match)
        usual = len(matches) > 1 and counts.total() >= USUAL * len(matches)
        every = counts.total() == len(matches)

        def is_name(name: str, count: int) -> bool:
            if is_prose(name) or not _NEVER_IN_NAME.isdisjoint(name):
                return usual and (count > 1 or (every and self._is_name(name)))
            return usual or count > 1

        self._learned = {name_key(n) for n, count in counts.items() if n and is_name(n, count)}
        return self._learned if usual and self.listed is None else set()

    def line(self, number: int, text: str) -> ScriptLine:
        text = normalise_text(text)
        match = _NAMED.match(text)
        if match and self._is_name(name := _bare(match[1])):
            bold = match[1].startswith("*")  # as Markdown has it: "**Doctor:** Hello"
            return ScriptLine(number, text, name, match[2].removeprefix("**" * bold).strip())
        return ScriptLine(number, text, None, text)

    def turns(self, blocks: Sequence[Block]) -> list[list[dict[str, str]]]:
        """Split each block into turns. A line without a name continues the turn above."""
        counts = Counter(line.name for block in blocks for line in block)
        return [self._turns(block, counts) for block in blocks]

    def split_inline_turns(self, blocks: list[Block]) -> list[Block]:
        """Give each turn its own line, if most of the blocks are a whole dialog on one line."""
        inline = [block[0] for block in blocks if len(block) == 1 and block[0].name]
        if 2 * len(inline) <= len(blocks):
            return blocks
        known = {name_key(n) for n in self.listed or [str(line.name) for line in inline]}
        if not self.listed:
            # Whoever never opens a dialog is known by speaking in most of them.
            guesses = [{name_key(n) for _, n, _ in self._inner_names(x, known)} for x in inline]
            counts = Counter(name for names in guesses for name in names)
            known |= {name for name, count in counts.items() if 2 * count > len(inline)}
        changes = sum(
            any(name_key(n) in known for _, n, _ in self._inner_names(x, known)) for x in inline
        )
        if 2 * changes <= len(inline):
            return blocks
        return [[part for line in block for part in self._parts(line, known)] for block in blocks]

    def _parts(self, line: ScriptLine, known: set[str]) -> Iterator[ScriptLine]:
        starts = []
        for start, name, after_sentence in self._inner_names(line, known):
            if name_key(name) in known:
                starts.append(start)
            elif after_sentence and not self.listed and not is_prose(name):
                problem = f"{name!r} may be a speaker or part of the turn before."
                raise file_error(self.path, line.number, f"{problem} {self.advice}.")
        for start, end in pairwise([0, *starts, len(line.text)]):
            yield self.line(line.number, line.text[start:end].rstrip(" |"))

    def _inner_names(self, line: ScriptLine, known: set[str]) -> Iterator[tuple[int, str, bool]]:
        """Yield possible names inside a line as (offset, name, whether a sentence precedes)."""
        at = len(line.text) - len(line.words)
        for colon in re.compile(_COLON).finditer(line.text, at):
            origin, at = max(at, colon.start() - 70), colon.end()
            before = line.text[origin : colon.start()]
            words = [word.start() for word in re.finditer(r"(?<![^\s。！？])\S", before)][-4:]
            places = [(i, False) for i in words if name_key(before[i:].strip("* ")) in known]
            places += [(end.end(), True) for end in _SENTENCE_END.finditer(before)][-1:]
            places += [(word.start(), False) for word in _LAST_WORD.finditer(before)]
            for start, after_sentence in places:
                name = before[start:].strip("* ")
                # A new name right after another is part of the turn: "A: Note: be early".
                if (before[:start].strip() or name_key(name) in known) and self._is_name(name):
                    yield origin + start, name, after_sentence
                    break

    def _is_name(self, name: str) -> bool:
        if self.listed is not None:
            return name_key(name) in map(name_key, self.listed)
        is_plain = len(name) <= 60 and 0 < len(name.split()) <= 4 and _PUNCTUATION.isdisjoint(name)
        return is_plain or name_key(name) in self._learned

    def _turns(self, block: Block, counts: Counter[str | None]) -> list[dict[str, str]]:
        turns: list[tuple[str, list[str]]] = []
        for line in block:
            if line.name:
                # Only where some turns run over several lines can this be such a line.
                is_doubtful = counts[None] and counts[line.name] == 1 and is_prose(line.name)
                if turns and is_doubtful and not self.listed:
                    problem = f"{line.name!r} may be a speaker or part of the turn above."
                    raise file_error(self.path, line.number, f"{problem} {self.advice}.")
                turns.append((line.name, []))
            elif not turns:
                raise file_error(
                    self.path,
                    line.number,
                    "a dialog starts here without 'Speaker:'. Add the speaker, or remove this line "
                    f"or any blank one above it. {self.advice}, with [] if there are none.",
                )
            turns[-1][1].append(line.words)
        return [{"speaker": name, "text": without_tags(" ".join(words))} for name, words in turns]


def _bare(name: str) -> str:
    return _BRACKETS.sub(r"\1", name.strip("* "))


def has_speakers(blocks: Sequence[Block]) -> bool:
    """Whether this is a transcript, whose turns may be long, or plain lines with the odd colon."""
    named = [bool(line.name) for block in blocks for line in block]
    share = sum(named) / len(named)
    opened = sum(bool(block[0].name) for block in blocks) / len(blocks)
    return share >= 0.5 or (sum(named) > 1 and (share >= 0.2 or opened > 0.5))


def is_surely_transcript(blocks: Sequence[Block]) -> bool:
    """Whether it is a transcript beyond doubt. A wrong yes would cut and join utterances."""
    counts = Counter(line.name for block in blocks for line in block)
    named = [count for name, count in counts.items() if name]
    recurring = sum(count for count in named if count > 1)
    opened = all(block[0].name for block in blocks)
    return opened and len(named) > 1 and 3 * recurring >= counts.total()


def count_turns(block: Block) -> int:
    return sum(bool(line.name) for line in block)


def is_prose(name: str) -> bool:
    """Whether it reads as the start of a sentence: "Two things" does, and "Speaker B" not."""
    words = name.split()
    return len(words) > 1 and words[-1].isalpha() and words[-1].islower() and len(words[-1]) > 1
