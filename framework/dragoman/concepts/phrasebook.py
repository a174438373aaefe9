"""Writes the workbook that a translator reviews."""

import hashlib
import io
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from dragoman.concepts.inventory import OUTLIER, Concept, Inventory

FILE = "phrasebook.xlsx"
EXAMPLES = 5
LONGEST_CELL = 32_767

# Each column's width. One without is hidden: it tells a later run what the reviewer changed.
CONCEPTS = {
    "concept": 9,
    "representative": 42,
    "examples": 48,
    "size": 7,
    "canonical": 42,
    "approved": 10,
    "drop": 7,
    "merge into": 11,
    "paraphrases": 42,
    "written representative": 0,
    "written as": 0,
}
UTTERANCES = {"utterance": 80, "concept": 9, "times said": 11, "written concept": 0}


def fingerprint(concept: Concept) -> str:
    """Of what a reviewer can change, as it reads after a trip through a spreadsheet."""
    texts = [concept.wording, concept.canonical or "", "\n".join(concept.paraphrases)]
    plain = [" ".join(_storable(text).split()) for text in texts]
    return _digest([plain, concept.approved, concept.dropped])


def write(inventory: Inventory) -> bytes:
    from lxml.etree import SerialisationError
    from openpyxl import Workbook

    members = inventory.members()
    origin = _digest([inventory.concepts, members])
    concepts: list[list[str | int]] = []
    for number in sorted(members.keys() - {OUTLIER}, key=lambda c: (-members[c].total(), c)):
        c, texts = inventory.concepts[number], members[number]
        examples = [text for text, _ in texts.most_common() if text != c.wording][:EXAMPLES]
        flags = ["yes" if flag else "no" for flag in (c.approved, c.dropped)]
        shown: list[str | int] = [number, c.wording, "\n".join(examples), texts.total()]
        shown += [c.canonical or "", *flags, "", "\n".join(c.paraphrases)]
        concepts.append([*shown, c.wording, f"{origin}/{number}/{fingerprint(c)}"])
    utterances: list[list[str | int]] = [
        [text, "" if number == OUTLIER else number, times, number]
        for number, texts in members.items()
        for text, times in texts.most_common()
        if text
    ]
    book = Workbook(write_only=True)
    file = io.BytesIO()
    try:
        _add_sheet(book, "concepts", CONCEPTS, concepts)
        _add_sheet(book, "utterances", UTTERANCES, utterances)
        book.save(file)
    except SerialisationError as error:  # openpyxl writes each sheet to a temporary file
        for sheet in book.worksheets:
            with suppress(Exception):  # or its writer would complain when it is collected
                sheet.close()
        raise OSError(f"no room for a temporary file in {tempfile.gettempdir()}") from error
    return file.getvalue()


def _add_sheet(
    book: Any, name: str, columns: dict[str, int], rows: Sequence[Sequence[str | int]]
) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, NamedStyle
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(name)
    sheet.freeze_panes = "A2"
    for position, width in enumerate(columns.values(), 1):
        column = sheet.column_dimensions[get_column_letter(position)]
        column.width, column.hidden = width or 10, not width
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(rows) + 1}"
    top = Alignment(vertical="top", wrap_text=True)
    # The text format keeps what a reviewer types, such as 1/2, from becoming a date.
    text = NamedStyle(f"{name} text", alignment=top, number_format="@")
    number = NamedStyle(f"{name} number", alignment=top)
    header = NamedStyle(f"{name} header", font=Font(bold=True))

    def cell(value: str | int, style: Any) -> Any:
        made = WriteOnlyCell(sheet, _storable(value) if isinstance(value, str) else value)
        if isinstance(value, str):
            made.data_type = "s"  # or "=…" would be a formula
        made.style = style
        return made

    sheet.append([cell(title, header) for title in columns])
    for row in rows:
        sheet.append([cell(value, text if isinstance(value, str) else number) for value in row])


def _storable(text: str) -> str:
    """XML has no room for control characters, nor a cell for very long text."""
    banned = [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]
    return text.translate(dict.fromkeys(banned))[:LONGEST_CELL]


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
