"""Reads a reviewed phrasebook. A broken row is named, and then nothing is taken."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dragoman.concepts import phrasebook
from dragoman.concepts.inventory import OUTLIER, Concept
from dragoman.errors import DragomanError, file_error
from dragoman.files import read_bytes
from dragoman.records import plain
from dragoman.tables import read_table
from dragoman.workbooks import is_workbook

YES = {"yes", "y", "true", "x", "1", "ok", "ja", "wahr", "oui", "vrai", "sí", "si", "✓", "✔"}
NO = {"", "no", "n", "false", "0", "-", "nein", "falsch", "non", "faux"}


@dataclass(frozen=True)
class Place:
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

    def flag(self, cells: dict[str, str], column: str) -> bool:
        if cells[column].casefold() not in YES | NO:
            raise self.error(f"'{column}' must be yes or no, not {cells[column]!r}.")
        return cells[column].casefold() in YES


@dataclass
class Row:
    """A row of the `concepts` sheet. One that the reviewer added has no origin."""

    place: Place
    concept: Concept
    merge_into: int | None
    examples: list[str]
    origin: str
    representative: str  # as it was handed out
    fingerprint: str  # of the whole row, as it was handed out
    written: phrasebook.Written | None  # 0.2.0 wrote the fingerprint alone


@dataclass
class Member:
    """A row of the `utterances` sheet."""

    place: Place
    text: str
    now: int  # its concept, or OUTLIER
    before: int | None  # None if the reviewer added the row


@dataclass
class Returned:
    """A phrasebook as it came back."""

    path: Path
    digest: str  # of the file
    origin: str  # which phrasebook it is a copy of
    rows: dict[int, Row]
    members: list[Member] | None  # None if the first sheet came back alone

    @property
    def written(self) -> phrasebook.Written | None:
        return next((row.written for row in self.rows.values() if row.written), None)


def read_review(path: Path) -> Returned:
    """From the workbook, or from its first sheet saved as CSV."""
    data = read_bytes(path)
    rows = _concept_rows(path)
    written = [row for row in rows.values() if row.origin]
    if not written:
        raise file_error(path, None, "it has none of the rows that were written. Use a new copy.")
    for row in written:
        if row.origin != written[0].origin:
            raise row.place.error("it comes from another phrasebook. Review each on its own.")
    for row in rows.values():
        _check_merges(row, rows)
    members = _members(path, rows) if is_workbook(path, data) else None
    return Returned(path, hashlib.sha256(data).hexdigest(), written[0].origin, rows, members)


def _concept_rows(path: Path) -> dict[int, Row]:
    rows: dict[int, Row] = {}
    columns = [name for name in phrasebook.CONCEPTS if name not in ("examples", "size")]
    for line, cells in read_table(path, columns, ["examples", "written parts"]):
        place = Place(path, "concepts", line)
        number = place.number(cells, "concept")
        if number is None or number in rows:
            raise place.error("each row needs a concept number of its own.")
        concept = Concept(
            plain(cells["representative"]),
            plain(cells["canonical"]) or None,
            place.flag(cells, "approved"),
            place.flag(cells, "drop"),
            _lines(cells["paraphrases"]),
        )
        merge_into = place.number(cells, "merge into")
        if not concept.wording:
            raise place.error("the representative is empty. Write the sentence that is translated.")
        if concept.approved and not (
            concept.canonical or concept.dropped or merge_into is not None
        ):
            raise place.error("it is approved, but has no canonical. Write one, or say no.")
        if concept.dropped and merge_into is not None:
            raise place.error("it is both dropped and merged. Choose one.")
        origin, _, written = cells["written as"].partition("/")
        if written and not written.startswith(f"{number}/"):
            raise place.error(
                "its number is not the one that it was written with. To merge, use 'merge into'; "
                "to sort, take the hidden columns along."
            )
        rows[number] = Row(
            place,
            concept,
            merge_into,
            _lines(cells.get("examples", "")),
            origin,
            plain(cells["written representative"]) or concept.wording,
            written.partition("/")[2],
            phrasebook.Written.parse(cells.get("written parts", "")) if origin else None,
        )
    return rows


def _lines(cell: str) -> list[str]:
    return [text for text in map(plain, cell.splitlines()) if text]


def _members(path: Path, rows: dict[int, Row]) -> list[Member]:
    members = []
    columns = ["utterance", "concept", "written concept"]
    for line, cells in read_table(path, columns, sheet="utterances"):
        place, text = Place(path, "utterances", line), plain(cells["utterance"])
        now, before = place.number(cells, "concept"), place.number(cells, "written concept")
        if now != before and before in rows and text == rows[before].concept.wording:
            raise place.error(f"this represents concept {before}. Give that another one first.")
        if now not in (None, before) and not (now in rows and text):
            raise place.error(f"there is no text, or no concept {now}. Correct the row.")
        if text:
            members.append(Member(place, text, OUTLIER if now is None else now, before))
    return members


def _check_merges(row: Row, rows: dict[int, Row]) -> None:
    """A chain of merges must end at a row."""
    target = row
    for _ in rows:
        if target.merge_into is None:
            return
        if target.merge_into not in rows:
            raise target.place.error(f"there is no concept {target.merge_into} to merge into.")
        target = rows[target.merge_into]
    raise row.place.error("its merges go round in a circle. Leave one of them unmerged.")
