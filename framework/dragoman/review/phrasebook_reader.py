"""Reads and validates an edited phrasebook. One invalid row rejects the whole file."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import regex

from dragoman.concepts.inventory import OUTLIER, Concept
from dragoman.corpus.validation import normalise_text
from dragoman.errors import DragomanError, file_error
from dragoman.files.tables import NO, YES, read_table
from dragoman.files.text import read_bytes
from dragoman.files.workbooks import is_workbook
from dragoman.languages.tags import UNDETERMINED, same_writing
from dragoman.review import phrasebook


@dataclass(frozen=True)
class RowLocation:
    """A row's file, sheet and number, with cell parsers whose errors name the row."""

    path: Path
    sheet: str
    row: int | None  # None if it was deleted

    def __str__(self) -> str:
        return f"{self.path}, {self.sheet}, " + (f"row {self.row}" if self.row else "a deleted row")

    def error(self, problem: str) -> DragomanError:
        return DragomanError(f"{self}: {problem}")

    def number(self, cells: dict[str, str], column: str) -> int | None:
        if not cells[column]:
            return None
        with suppress(ValueError):
            # A data frame writes 3 as 3.0 in a column that has blanks.
            if (value := float(cells[column])).is_integer():
                return int(value)
        raise self.error(f"'{column}' must be a number, not {cells[column]!r}.")

    def numbers(self, cells: dict[str, str], column: str) -> list[int]:
        """Parse a list of numbers, with any separator. A sheet may lack the column."""
        parts = regex.split(r"[\s,;،؛、]+", cells.get(column, ""))
        found = (self.number({column: part}, column) for part in parts)
        return [*dict.fromkeys(number for number in found if number is not None)]

    def flag(self, cells: dict[str, str], column: str) -> bool:
        if cells[column].casefold() not in YES | NO:
            raise self.error(f"'{column}' must be yes or no, not {cells[column]!r}.")
        return cells[column].casefold() in YES


@dataclass
class ConceptRow:
    """A row of the `concepts` sheet. One that the reviewer added has no origin."""

    location: RowLocation
    concept: Concept
    origin: str
    exported_wording: str
    merge_into: int | None = None
    examples: Sequence[str] = ()
    row_hash: str = ""  # of the whole row, as it was exported
    exported: phrasebook.ExportedRow | None = None  # a 0.2.0 sheet has only the hash
    answers: list[int] = field(default_factory=list)
    exported_answers: list[int] = field(default_factory=list)


@dataclass
class UtteranceRow:
    """A row of the `utterances` sheet."""

    location: RowLocation
    text: str
    now: int  # its concept, or OUTLIER
    before: int | None  # None if the reviewer added the row


@dataclass
class EditedPhrasebook:
    """A phrasebook as a reviewer saved it."""

    path: Path
    digest: str  # of the file
    origin: str  # which phrasebook it is a copy of
    rows: dict[int, ConceptRow]
    members: list[UtteranceRow] | None  # None if the first sheet came back alone

    @property
    def exported(self) -> phrasebook.ExportedRow | None:
        return next((row.exported for row in self.rows.values() if row.exported), None)

    def translates(self, source: str, target: str) -> bool:
        """Tell whether it states that it is from one language into the other."""
        stated = self.exported.languages if self.exported else [UNDETERMINED]
        return UNDETERMINED not in stated and all(map(same_writing, stated, (source, target)))


def read_review(path: Path) -> EditedPhrasebook:
    """Read the workbook, or its first sheet saved as CSV."""
    data = read_bytes(path)
    rows = _concept_rows(path)
    exported = [row for row in rows.values() if row.origin]
    if not exported:
        raise file_error(path, None, "it has none of the rows that were written. Use a new copy.")
    for row in exported:
        if row.origin != exported[0].origin:
            raise row.location.error("it comes from another phrasebook. Review each on its own.")
    for row in rows.values():
        _check_merges(row, rows)
        for number in set(row.answers) - rows.keys() - set(row.exported_answers):
            raise row.location.error(f"there is no concept {number} to answer with. Add its row.")
    members = _members(path, rows) if is_workbook(path, data) else None
    digest = hashlib.sha256(data).hexdigest()
    return EditedPhrasebook(path, digest, exported[0].origin, rows, members)


def _concept_rows(path: Path) -> dict[int, ConceptRow]:
    rows: dict[int, ConceptRow] = {}
    columns = [name for name in phrasebook.CONCEPTS if name not in ("examples", "size")]
    optional = ["examples", "written parts", "answers", "written answers"]
    for line, cells in read_table(path, columns, optional):
        where = RowLocation(path, "concepts", line)
        number = where.number(cells, "concept")
        if number is None or number in rows:
            raise where.error("each row needs a concept number of its own.")
        concept = Concept(
            normalise_text(cells["representative"]),
            normalise_text(cells["canonical"]) or None,
            where.flag(cells, "approved"),
            where.flag(cells, "drop"),
            _lines(cells["paraphrases"]),
        )
        merge_into = where.number(cells, "merge into")
        if not concept.wording:
            raise where.error("the representative is empty. Write the sentence that is translated.")
        if concept.approved and not (concept.canonical or concept.dropped) and merge_into is None:
            raise where.error("it is approved, but has no canonical. Write one, or say no.")
        if concept.dropped and merge_into is not None:
            raise where.error("it is both dropped and merged. Choose one.")
        origin, _, exported = cells["written as"].partition("/")
        if exported and not exported.startswith(f"{number}/"):
            raise where.error(
                "its number is not the one that it was written with. To merge, use 'merge into'; "
                "to sort, take the hidden columns along."
            )
        rows[number] = ConceptRow(
            where,
            concept,
            origin,
            normalise_text(cells["written representative"]) or concept.wording,
            merge_into,
            _lines(cells.get("examples", "")),
            exported.partition("/")[2],
            phrasebook.ExportedRow.parse(cells.get("written parts", "")) if origin else None,
            where.numbers(cells, "answers"),
            where.numbers(cells, "written answers"),
        )
    return rows


def _lines(cell: str) -> list[str]:
    return [text for text in map(normalise_text, cell.splitlines()) if text]


def _members(path: Path, rows: dict[int, ConceptRow]) -> list[UtteranceRow]:
    members = []
    columns = ["utterance", "concept", "written concept"]
    for line, cells in read_table(path, columns, sheet="utterances"):
        where, text = RowLocation(path, "utterances", line), normalise_text(cells["utterance"])
        now, before = where.number(cells, "concept"), where.number(cells, "written concept")
        if now != before and before in rows and text == rows[before].concept.wording:
            raise where.error(f"this represents concept {before}. Give that another one first.")
        if now not in (None, before) and not (now in rows and text):
            raise where.error(f"there is no text, or no concept {now}. Correct the row.")
        if text:
            members.append(UtteranceRow(where, text, OUTLIER if now is None else now, before))
    return members


def _check_merges(row: ConceptRow, rows: dict[int, ConceptRow]) -> None:
    """Check that the chain of merges from `row` ends at a row, and is no cycle."""
    target = row
    for _ in rows:
        if target.merge_into is None:
            return
        if target.merge_into not in rows:
            raise target.location.error(f"there is no concept {target.merge_into} to merge into.")
        target = rows[target.merge_into]
    raise row.location.error("its merges go round in a circle. Leave one of them unmerged.")
