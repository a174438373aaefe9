"""Exports the concepts as the workbook that a translator reviews."""

from __future__ import annotations

import io
import json
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

from dragoman.concepts.coverage import Coverage
from dragoman.concepts.inventory import OUTLIER, Concept, Inventory
from dragoman.corpus.validation import normalise_text
from dragoman.stored.hashes import digest

FILE, REVERSE_FILE = "phrasebook.xlsx", "phrasebook.reverse.xlsx"
MAX_EXAMPLES = 5
MAX_CELL_LENGTH = 32_767

Row = list[str | float]

# Each column's width. Those of width 0 are hidden, and let a later run find the edits.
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
# An earlier release's sheet lacks some of these.
OPTIONAL = {"problem": 48, "written parts": 0, "answers": 12, "written answers": 0}
COVERAGE = {"covers, %": 10, "with the rows above, %": 22}
UTTERANCES = {"utterance": 80, "concept": 9, "times said": 11, "written concept": 0}


class ExportedRow(NamedTuple):
    """A row as it was exported. It holds hashes, which a search and replace cannot alter."""

    languages: list[str]
    rows: int  # in the whole sheet
    translation: str
    dropped: bool
    paraphrases: list[str]

    @classmethod
    def of(cls, concept: Concept, languages: Sequence[str] = (), rows: int = 0) -> ExportedRow:
        shown = _cell_safe("\n".join(concept.paraphrases)).splitlines()
        translation = cell_hash(concept.wording, concept.canonical, concept.approved)
        return cls([*languages], rows, translation, concept.dropped, [cell_hash(t) for t in shown])

    @classmethod
    def parse(cls, cell: str) -> ExportedRow | None:
        with suppress(ValueError, RecursionError):
            match json.loads(cell):
                case [[str(source), str(target)], int(n), str(text), bool(dropped), list(hashes)]:
                    return cls([source, target], n, text, dropped, [*map(str, hashes)])
        return None


def cell_hash(*values: str | bool | None) -> str:
    """Hash some cells, as they read after a round trip through a spreadsheet."""
    return digest([round_tripped(value) if isinstance(value, str) else value for value in values])


def round_tripped(text: str) -> str:
    return normalise_text(_cell_safe(text))


def row_hash(concept: Concept) -> str:
    """Hash all that a reviewer can change in a row."""
    texts = [concept.wording, concept.canonical or "", "\n".join(concept.paraphrases)]
    cells = [" ".join(_cell_safe(text).split()) for text in texts]
    return digest([cells, concept.approved, concept.dropped])


def write(
    inventory: Inventory,
    origin: str,
    languages: Sequence[str],
    problems: Mapping[int, list[str]],
    coverage: Coverage,
) -> bytes:
    """Return the workbook. `problems` lists what the reviewer should resolve, by concept."""
    members = inventory.members()
    numbers = list(coverage.shares)
    number_of = {inventory.concepts[number].wording: number for number in numbers}
    concepts: list[Row] = []
    for number, total in zip(numbers, accumulate(coverage.shares.values()), strict=True):
        c, texts = inventory.concepts[number], members[number]
        examples = [text for text, _ in texts.most_common() if text != c.wording][:MAX_EXAMPLES]
        flags = ["yes" if flag else "no" for flag in (c.approved, c.dropped)]
        row: Row = [number, c.wording, "\n".join(examples), texts.total()]
        row += [c.canonical or "", *flags, "", "\n".join(c.paraphrases)]
        row += [c.wording, f"{origin}/{number}/{row_hash(c)}"]
        exported = json.dumps(ExportedRow.of(c, languages, len(numbers)), separators=(",", ":"))
        answers = ", ".join(str(number_of[name]) for name in c.answers if name in number_of)
        row += ["\n".join(problems.get(number, [])), exported, answers, answers]
        concepts.append([*row, _percent(coverage.shares[number]), _percent(total)])
    utterances: list[Row] = [
        [text, "" if number == OUTLIER else number, times, number, inventory.problems.get(text, "")]
        for number, texts in members.items()
        for text, times in texts.most_common()
        if text
    ]
    return workbook(
        concepts=(CONCEPTS | OPTIONAL | COVERAGE, concepts),
        utterances=(UTTERANCES | {"problem": 80}, utterances),
        coverage=(
            {"the first rows": 16, "cover this share of the training text, %": 40},
            [[rows, _percent(share)] for rows, share in coverage.milestones().items()],
        ),
    )


def _percent(share: float) -> float:
    return round(100 * share, 1)


def workbook(**sheets: tuple[dict[str, int], Sequence[Sequence[str | float]]]) -> bytes:
    """Make a workbook from each sheet's columns, with their widths, and its rows."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    file = io.BytesIO()
    try:
        for name, (columns, rows) in sheets.items():
            _add_sheet(book, name, columns, rows)
        book.save(file)
    except SerialisationError as error:  # openpyxl writes each sheet to a temporary file
        for sheet in book.worksheets:
            with suppress(Exception):  # or its writer would complain when it is collected
                sheet.close()
        raise OSError(f"no room for a temporary file in {tempfile.gettempdir()}") from error
    return file.getvalue()


def _add_sheet(
    book: Any, name: str, columns: dict[str, int], rows: Sequence[Sequence[str | float]]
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

    def cell(value: str | float, style: Any) -> Any:
        made = WriteOnlyCell(sheet, _cell_safe(value) if isinstance(value, str) else value)
        if isinstance(value, str):
            made.data_type = "s"  # or "=…" would be a formula
        made.style = style
        return made

    sheet.append([cell(title, header) for title in columns])
    for row in rows:
        sheet.append([cell(value, text if isinstance(value, str) else number) for value in row])


def _cell_safe(text: str) -> str:
    """Remove the control characters that XML forbids, and truncate to the size of a cell."""
    banned = [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]
    return text.translate(dict.fromkeys(banned))[:MAX_CELL_LENGTH]
