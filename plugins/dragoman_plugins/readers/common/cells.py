"""Table cells that hold `Speaker: words`: one turn, or a whole dialog."""

import re
from dataclasses import replace
from typing import Any

from dragoman.errors import file_error
from dragoman_plugins.readers.common.speakers import (
    Block,
    Speakers,
    count_turns,
    is_surely_transcript,
)

Row = tuple[int, dict[str, Any]]

_BREAK = re.compile(r"\n|\\n|<br ?/?>")  # as exports write it


def hold_dialogs(speakers: Speakers, rows: list[Row], key: str) -> bool:
    """Whether most of a column's filled cells have several turns."""
    return _are_dialogs(_blocks(speakers, rows, key))


def split_cells(speakers: Speakers, rows: list[Row]) -> bool:
    """Give rows "turns" or a "speaker", if the text column holds them. Return whether it does."""
    filled = [(line, row) for line, row in rows if row["text"]]
    ids = [row["dialog"] for _, row in rows if "dialog" in row]
    named = any(row.get("speaker") for _, row in rows)
    if named and len(set(ids)) < len(ids):  # a turn to a row, and its colons are its own
        return False
    blocks = _blocks(speakers, filled, "text")
    listed = bool(speakers.listed and any(map(count_turns, blocks)))
    whole = _are_dialogs(blocks)
    if not (whole or listed or (not named and is_surely_transcript(blocks))):
        return False
    anyone = replace(speakers, listed=None)  # their names may be translated too
    translated = iter(_blocks(anyone, filled, "translation"))
    for (line, row), turns in zip(filled, speakers.turns(blocks), strict=True):
        translation = next(translated) if row.get("translation") else []
        if len(turns) == 1 and not whole:
            row.update(turns[0])
            continue
        row["turns"] = [turn | {"lang": row.get("lang")} for turn in turns]
        if translation:
            if count_turns(translation) != len(turns):
                problem = f"the text has {len(turns)} turns, and its translation has not."
                raise file_error(speakers.path, line, f"{problem} Start each with 'Speaker:'.")
            for turn, other in zip(row["turns"], anyone.turns([translation])[0], strict=True):
                turn["translation"] = other["text"]
    return True


def _blocks(speakers: Speakers, rows: list[Row], key: str) -> list[Block]:
    """Split each filled cell of a column into lines."""
    cells = [(line, _BREAK.split(row[key])) for line, row in rows if row.get(key)]
    speakers.learn_names(text for _, texts in cells for text in texts)
    return speakers.split_inline_turns(
        [
            [speakers.line(n, x) for x in [x for x in texts if x.strip()] or [""]]
            for n, texts in cells
        ]
    )


def _are_dialogs(blocks: list[Block]) -> bool:
    return 2 * sum(count_turns(block) > 1 for block in blocks) > len(blocks)
