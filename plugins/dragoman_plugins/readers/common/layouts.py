"""Refuses a text file whose times, columns or headings would be read as words."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import regex

from dragoman.errors import file_error
from dragoman_plugins.readers.common.speakers import USUAL, Block, ScriptLine, has_speakers

SAMPLE = 500  # lines
MIN_TIMED = 0.2  # the share of lines

_AS_IT_IS = "To read each line just as it is, add reader=text 'reader.speakers=[]'."
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?"
_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}"
_TIMED = regex.compile(
    rf"\W?(?:{_DATE}\D{{1,8}}{_TIME}|\d\d?:\d\d:\d\d\b(?!\]))"
    rf"|(?:[^\p{{Ll}}\s]\S{{0,40}} ){{0,8}}\W?{_TIME}\W?$"  # a heading, with no word in lower case
    rf"|.{{1,100}}[(\[]{_TIME}[)\]]:|\W?{_TIME}\W?(?: [^\p{{Ll}}\s][^\s.!?]{{0,40}}){{1,8}}$"
)
_CUE = re.compile(r"\d[\d:.,]{0,15} ?-->")
_COLUMNS = re.compile(r"[^\s:：] *\t\s*\S")
_STRUCTURED = re.compile(r"""[\[{]$|\[? ?\{ ?"|<\?xml|<!doctype|<html|\{\\rtf""", re.IGNORECASE)
_NAME = regex.compile(r"\p{Lu}[\w'’.-]*(?: [\p{Lu}\d][\w'’.-]*){0,3}(?<!\.)")


def check_layout(path: Path, texts: Mapping[int, str], blocks: Sequence[Block]) -> None:
    """Raise an error that says what the file seems to be. `texts` are its lines, by number."""
    lines = list(islice(chain.from_iterable(blocks), SAMPLE))
    tabbed = [line for line in lines if _COLUMNS.search(texts[line.number][:500])]
    timed = [line for line in lines if _is_timed(line)]
    is_script = 2 * sum(bool(line.name) and not _is_timed(line) for line in lines) > len(lines)
    if _STRUCTURED.match(lines[0].text):
        at, problem = lines[0], "this is JSON or markup. For JSON, rename it to end in .json."
    elif len(tabbed) > 1 and len(tabbed) >= USUAL * len(lines) and not all(x.name for x in lines):
        at, problem = (
            tabbed[0],
            "this is a table. Leave out reader=text, and give it a header row that names its "
            "columns, such as dialog, speaker and text.",
        )
    elif not is_script and 1 < len(timed) >= MIN_TIMED * len(lines):
        at, problem = (
            timed[0],
            "this has times, which are not words. An export of Otter, Zoom, Teams or WhatsApp is "
            "recognised if you leave out reader=text. Otherwise, write each turn as 'Speaker: "
            "words', with no date.",
        )
    elif _has_headings(blocks[:SAMPLE]):
        at, problem = (
            lines[0],
            "each paragraph seems to open with its speaker's name. If so, add reader=otter.",
        )
    else:
        return
    raise file_error(path, at.number, f"{problem} {_AS_IT_IS}")


def _is_timed(line: ScriptLine) -> bool:
    return bool(_CUE.match(line.text) or (not line.name and _TIMED.match(line.text)))


def _has_headings(blocks: Sequence[Block]) -> bool:
    """Whether a few capitalised lines take turns at opening the blocks."""
    firsts = [b[0].text for b in blocks if len(b) > 1 and _NAME.fullmatch(b[0].text)]
    are_few = 1 < len(set(firsts)) <= (len(firsts) + 1) / 2
    return are_few and len(firsts) >= USUAL * len(blocks) and not has_speakers(blocks)
