"""Reads a reviewed phrasebook. A broken row is named, and then nothing is taken."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dragoman.concepts import phrasebook
from dragoman.concepts.inventory import OUTLIER, Concept, Edit, Review
from dragoman.errors import DragomanError
from dragoman.records import plain
from dragoman.tables import read_table

YES = {"yes", "y", "true", "x", "1", "ok", "ja", "wahr", "oui", "sí", "si", "✓", "✔"}
NO = {"", "no", "n", "false", "0", "-", "nein", "falsch", "non"}


@dataclass
class _Row:
    place: _Place
    concept: Concept
    merge_into: int | None
    changed: bool
    members: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Place:
    path: Path
    sheet: str
    row: int

    def error(self, problem: str) -> DragomanError:
        return DragomanError(f"{self.path}, {self.sheet}, row {self.row}: {problem}")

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


def read_review(path: Path) -> Review:
    """From the workbook, or from its first sheet saved as CSV."""
    origin, rows = _concept_rows(path)
    set_aside = _move_utterances(path, rows) if path.suffix.lower() == ".xlsx" else []
    for row in rows.values():
        if row.merge_into is not None:
            target = _final(row, rows)
            target.changed = True
            target.members += row.members
            target.concept.paraphrases += [row.concept.wording, *row.concept.paraphrases]
    edits = [
        Edit(r.concept, r.members) for r in rows.values() if r.changed and r.merge_into is None
    ]
    return Review(origin, [hashlib.sha256(path.read_bytes()).hexdigest()], edits, set_aside)


def _concept_rows(path: Path) -> tuple[str, dict[int, _Row]]:
    rows: dict[int, _Row] = {}
    origins = []
    columns = [name for name in phrasebook.CONCEPTS if name not in ("examples", "size")]
    for line, cells in read_table(path, columns):
        place = _Place(path, "concepts", line)
        number = place.number(cells, "concept")
        if number is None or number in rows:
            raise place.error("each row needs a concept number of its own.")
        concept = Concept(
            plain(cells["representative"]),
            plain(cells["canonical"]) or None,
            place.flag(cells, "approved"),
            place.flag(cells, "drop"),
            [text for text in map(plain, cells["paraphrases"].splitlines()) if text],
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
        origins += [origin] if origin else []
        changed = written != f"{number}/{phrasebook.fingerprint(concept)}"
        former = cells["written representative"] or concept.wording
        rows[number] = _Row(place, concept, merge_into, changed, [former])
    if not origins:
        raise DragomanError(
            f"{path} has none of the rows that were written. Start from a new copy."
        )
    return origins[0], rows


def _move_utterances(path: Path, rows: dict[int, _Row]) -> list[str]:
    """Give each concept its members. Returns the utterances that the reviewer set aside."""
    set_aside = []
    deleted = defaultdict(list)
    columns = ["utterance", "concept", "written concept"]
    for line, cells in read_table(path, columns, sheet="utterances"):
        place, text = _Place(path, "utterances", line), plain(cells["utterance"])
        now, before = place.number(cells, "concept"), place.number(cells, "written concept")
        if now != before and before in rows:
            left = rows[before]
            if text == left.concept.wording:
                raise place.error(f"this represents concept {before}. Give that another one first.")
            if text in left.concept.paraphrases:
                left.concept.paraphrases.remove(text)
                left.changed = True
        if now is None:
            set_aside += [] if before == OUTLIER else [text]
        elif now in rows and text:
            rows[now].members.append(text)
            if now != before:  # to move an utterance is to say that it means the same
                rows[now].changed = True
                rows[now].concept.paraphrases.append(text)
        elif now == before:
            deleted[now].append(text)
        else:
            raise place.error(f"there is no text, or no concept {now}. Correct the row.")
    for number, texts in deleted.items():  # a deleted row is a dropped concept
        place = _Place(path, "concepts", 0)
        rows[number] = _Row(place, Concept(texts[0], dropped=True), None, True, texts)
    return set_aside


def _final(row: _Row, rows: dict[int, _Row]) -> _Row:
    """Where a chain of merges ends."""
    target = row
    for _ in rows:
        if target.merge_into is None:
            return target
        if target.merge_into not in rows:
            raise target.place.error(f"there is no concept {target.merge_into} to merge into.")
        target = rows[target.merge_into]
    raise row.place.error("its merges go round in a circle. Leave one of them unmerged.")
