"""Compares a returned phrasebook with the sheet that was handed out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from dragoman.concepts.decisions import Decided, Decisions
from dragoman.concepts.edits import Edit, Key, Review
from dragoman.concepts.erasure import Erasure
from dragoman.concepts.inventory import OUTLIER, Concept, Inventory
from dragoman.concepts.phrasebook import Written, as_read, fingerprint, mark
from dragoman.concepts.review import Place, Returned, Row
from dragoman.errors import file_error


@dataclass
class Cell:
    """What the sheet says of one thing now, and what it said when it was handed out."""

    place: Place
    edit: Edit
    written: Any  # as `marked` gives it

    @property
    def edited(self) -> bool:
        return bool(marked(self.edit) != self.written)


def marked(edit: Edit) -> Any:
    """An edit's value, with a translation as the hash that a sheet's hidden column holds."""
    return mark(*edit.value) if edit.kind == "translation" and edit.value else edit.value


class Comparison:
    """A sheet's cells by key, without those that concern sentences which the model has lost."""

    def __init__(
        self, sheet: Returned, found: Inventory, decisions: Decisions, reviews: Sequence[Review]
    ) -> None:
        """`reviews` are those of the same phrasebook, with this copy's first."""
        self.cells: dict[Key, Cell] = {}
        self.blanks: dict[str, Decided] = {}  # each row, as it would be with nothing decided
        self.skipped: list[Place] = []  # edits of sentences that the model has lost
        self._sheet, self._decisions, self._reviews = sheet, decisions, reviews
        self._handout = decisions.handouts.get(sheet.origin)
        known = [*found.texts, *sorted(decisions.texts())]
        self._texts = {as_read(text): text for text in known}
        self._by_mark = {mark(text): text for text in self._texts.values()}
        current = decisions.apply(found)
        members = current.members()
        self._clusters = {c.wording: list(members[n]) for n, c in current.live().items()}
        self._versions: dict[str, list[Concept]] = {}
        for concept in [*found.concepts, *current.concepts]:
            self._versions.setdefault(concept.wording, []).append(concept)
        self._members: dict[int | None, list[str]] = {}
        for member in sheet.members or []:
            self._members.setdefault(member.before, []).append(self._text(member.text))
        self._written = {n: self._as_written(n, row) for n, row in sheet.rows.items() if row.origin}
        canonicals = (c.canonical for c in current.concepts if c.canonical)
        self.erasure = Erasure(self._handed_out(), known, canonicals)

        rows = sheet.rows | self._deleted()
        named = {number: self._add_row(number, row) for number, row in rows.items()}
        self._names = {number: name for number, name in named.items() if name}
        for number, name in self._names.items():
            target = rows[number].merge_into
            if target is None or target in self._names:
                merge = Edit("merge", name, "", None if target is None else self._names[target])
                self._add(Cell(rows[number].place, merge, None))
            else:
                self.skipped.append(rows[number].place)
        self._add_moves()

    def without(self, edit: Edit) -> Cell | None:
        """The cell that no longer has an earlier edit. None if the sheet cannot tell."""
        if edit.key in self.cells:
            return self.cells[edit.key]
        place = Place(self._sheet.path, "concepts", None)
        if edit.kind == "paraphrase" and (row := self.cells.get(("drop", edit.concept, ""))):
            return Cell(row.place, replace(edit, value=False), False)
        if edit.kind == "translation" and edit.added is not None:
            return Cell(place, replace(edit, value=None), None)
        return None

    def _text(self, cell: str) -> str:
        """The model's text that reads as this cell."""
        return self._texts.get(cell, cell)

    def _name(self, number: int, row: Row) -> str:
        if row.origin:
            return (self._handout or {}).get(str(number)) or self._text(row.representative)
        earlier = (edit.concept for edit in self._reviews[0].edits if edit.added == number)
        return next(earlier, self._text(row.concept.wording))

    def _as_written(self, number: int, row: Row) -> Written:
        """A sheet from 0.2.0 has one hash a row, so the likely values are tried against it."""
        if row.written:
            return row.written
        name = self._name(number, row)
        versions = [row.concept, *self._versions.get(name, []), Concept(name)]
        canonicals = {concept.canonical for concept in versions}
        for review in self._reviews:
            edits = (e for e in review.edits + review.past if e.key == ("translation", name, ""))
            canonicals |= {edit.value[1] for edit in edits if edit.value}
        own = self._members.get(number, [*map(self._text, row.examples)])
        said = [text for text in row.concept.paraphrases if self._text(text) in own]
        lists = [*(concept.paraphrases for concept in versions), said]
        flags = False, True
        for canonical, texts, approved, dropped in product(canonicals, lists, flags, flags):
            concept = Concept(name, canonical, approved, dropped, texts)
            if fingerprint(concept) == row.fingerprint:
                return Written.of(concept)
        return Written.of(Concept(name, paraphrases=said))._replace(translation="unknown")

    def _handed_out(self) -> list[str]:
        """The sentences that the sheet was written with."""
        texts = [text for n, each in self._members.items() if n is not None for text in each]
        for number, written in self._written.items():
            row = self._sheet.rows[number]
            vouched = [
                text for text in row.concept.paraphrases if mark(text) in written.paraphrases
            ]
            texts += [self._name(number, row), *map(self._text, row.examples + vouched)]
        return texts

    def _deleted(self) -> dict[int, Row]:
        """A deleted row is a dropped concept."""
        sheet = self._sheet
        names = {n: texts[0] for n, texts in self._members.items() if n not in (None, OUTLIER)}
        names |= {int(number): name for number, name in (self._handout or {}).items()}
        missing = {n: name for n, name in names.items() if n is not None and n not in sheet.rows}
        lacking = sheet.written.rows - len(self._written) - len(missing) if sheet.written else 0
        if self._handout is None and lacking > 0:
            problem = "rows were deleted, and only the model that wrote this sheet can tell which."
            raise file_error(sheet.path, None, f"{problem} Put them back, with yes under 'drop'.")
        place = Place(sheet.path, "concepts", None)
        return {
            number: Row(place, Concept(name, dropped=True), None, [], sheet.origin, name, "", None)
            for number, name in missing.items()
        }

    def _add_row(self, number: int, row: Row) -> str | None:
        """Adds a row's cells. Returns its concept's name, or None if nothing of it may stay."""
        name, place = self._name(number, row), row.place
        written = self._written.get(number, Written([], 0, "", False, []))
        members = self._members.get(number) or self._clusters.get(name, [])
        now = replace(row.concept, wording=self._text(row.concept.wording))
        translation = Edit("translation", name, "", [now.wording, now.canonical, now.approved])
        concept = self.erasure.survivor(name, now, members)
        whole = concept is not None and concept.wording == now.wording
        if not whole and place.row and marked(translation) != written.translation:
            self.skipped.append(place)
        if concept is None:
            return None
        if erased := self.erasure.erases(name):
            name = translation.concept = concept.wording
        if row.origin and self._is_only_record(name):
            unapproved = "" if now.approved else written.translation
            written = written._replace(translation=unapproved, dropped=False)

        listed = [*map(self._text, concept.paraphrases)]
        given = [self._by_mark[each] for each in written.paraphrases if each in self._by_mark]
        canonical = (
            concept.canonical if whole and marked(translation) == written.translation else None
        )
        if not place.row and name in self._versions:  # so that it can be put back as it was
            canonical, given = (
                self._versions[name][-1].canonical,
                self._versions[name][-1].paraphrases,
            )
        self.blanks[name] = Decided(
            Concept(name, canonical, paraphrases=[*given]),
            [name],
            self.erasure.kept([name, *members]),
            added=not row.origin or (erased and whole),
        )
        self._add(Cell(place, Edit("drop", name, "", now.dropped), written.dropped))
        if place.row and whole:
            translation.added = None if row.origin else number
            self._add(Cell(place, translation, written.translation or None))
            for text in dict.fromkeys([*listed, *given]):
                self._add(
                    Cell(place, Edit("paraphrase", name, text, text in listed), text in given)
                )
        return name

    def _is_only_record(self, name: str) -> bool:
        """Whether the row was handed out by another model, with decisions that this one lacks."""
        taken = (edit.concept == name for review in self._reviews for edit in review.edits)
        return self._handout is None and (not self._decisions.find(name) or any(taken))

    def _add_moves(self) -> None:
        for member in self._sheet.members or []:
            text, before = self._text(member.text), member.before
            moved = member.now != (OUTLIER if before is None else before)
            if self.erasure.erases(text) or not (
                member.now == OUTLIER or member.now in self._names
            ):
                self.skipped += [member.place] * moved
                continue
            # An utterance that leaves a concept which is gone was under none that has a name.
            written = None if before in (None, OUTLIER) else self._names.get(before or 0, "")
            self._add(
                Cell(member.place, Edit("move", "", text, self._names.get(member.now)), written)
            )

    def _add(self, cell: Cell) -> None:
        other = self.cells.get(cell.edit.key)
        if other and other.edited and cell.edited and other.edit != cell.edit:
            raise cell.place.error(f"row {other.place.row} says otherwise of this text. Keep one.")
        if not other or cell.edited:
            self.cells[cell.edit.key] = cell
