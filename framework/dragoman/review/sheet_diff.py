"""Compares an edited phrasebook with the one that was exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from dragoman.concepts.decisions import Decisions, ReviewedConcept
from dragoman.concepts.edits import Edit, Key, Review
from dragoman.concepts.inventory import OUTLIER, Concept, Inventory
from dragoman.errors import file_error
from dragoman.review.erasure import Erasure
from dragoman.review.phrasebook import ExportedRow, cell_hash, round_tripped, row_hash
from dragoman.review.phrasebook_reader import ConceptRow, EditedPhrasebook, RowLocation


@dataclass
class Cell:
    """One editable value of a sheet: as it is now, and as it was exported."""

    location: RowLocation
    edit: Edit
    exported: Any  # as `hashed_value` gives it

    @property
    def edited(self) -> bool:
        return bool(hashed_value(self.edit) != self.exported)


def hashed_value(edit: Edit) -> Any:
    """Return an edit's value, with a translation hashed as in the sheet's hidden column."""
    return cell_hash(*edit.value) if edit.kind == "translation" and edit.value else edit.value


class SheetDiff:
    """A sheet's cells by key, leaving out those about sentences erased from the model."""

    def __init__(
        self,
        sheet: EditedPhrasebook,
        discovered: Inventory,
        decisions: Decisions,
        reviews: Sequence[Review],
        languages: Sequence[str],
    ) -> None:
        """`reviews` are those of the same phrasebook, with this copy's first."""
        self.cells: dict[Key, Cell] = {}
        self.unreviewed: dict[str, ReviewedConcept] = {}  # each row, before any decision
        self.skipped: list[RowLocation] = []  # edits of sentences that the model has lost
        self._sheet, self._decisions, self._reviews = sheet, decisions, reviews
        self._exported_names = decisions.handouts.get(sheet.origin)
        known = [*discovered.texts, *sorted(decisions.texts())]
        self._texts = {round_tripped(text): text for text in known}
        self._by_hash = {cell_hash(text): text for text in self._texts.values()}
        current = decisions.apply(discovered)
        members = current.members()
        self._clusters = {c.wording: list(members[n]) for n, c in current.nonempty().items()}
        self._versions: dict[str, list[Concept]] = {}
        for concept in [*discovered.concepts, *current.concepts]:
            self._versions.setdefault(concept.wording, []).append(concept)
        self._members: dict[int | None, list[str]] = {}
        for member in sheet.members or []:
            self._members.setdefault(member.before, []).append(self._text(member.text))
        self._exported = {n: self._as_exported(n, r) for n, r in sheet.rows.items() if r.origin}
        canonicals = (c.canonical for c in current.concepts if c.canonical)
        other_texts = [*canonicals, *self._replaced_wordings()]
        self.erasure = Erasure(self._exported_texts(), known, other_texts, languages)

        rows = sheet.rows | self._deleted()
        named = {number: self._add_row(number, row) for number, row in rows.items()}
        self._names = {number: name for number, name in named.items() if name}
        for number, name in self._names.items():
            target = rows[number].merge_into
            if target is None or target in self._names:
                merge = Edit("merge", name, "", None if target is None else self._names[target])
                self._add(Cell(rows[number].location, merge, None))
            else:
                self.skipped.append(rows[number].location)
            self._add_answers(name, rows[number])
        self._add_moves()

    def reverted_cell(self, edit: Edit) -> Cell | None:
        """Return the cell from which an earlier edit has gone, or None if the sheet has none."""
        if edit.key in self.cells:
            return self.cells[edit.key]
        location = RowLocation(self._sheet.path, "concepts", None)
        if edit.kind == "paraphrase" and (row := self.cells.get(("drop", edit.concept, ""))):
            return Cell(row.location, replace(edit, value=False), False)
        if edit.kind == "translation" and edit.added is not None:
            return Cell(location, replace(edit, value=None), None)
        return None

    def _text(self, cell: str) -> str:
        """Return the model's text for a cell, which the spreadsheet may have normalised."""
        return self._texts.get(cell, cell)

    def _name(self, number: int, row: ConceptRow) -> str:
        """Return the wording by which a row's concept is known: its first, if it was reworded."""
        if row.origin:
            return (self._exported_names or {}).get(str(number)) or self._text(row.exported_wording)
        earlier = (edit.concept for edit in self._reviews[0].edits if edit.added == number)
        return next(earlier, self._text(row.concept.wording))

    def _as_exported(self, number: int, row: ConceptRow) -> ExportedRow:
        """Return a row as exported. For a 0.2.0 sheet, try likely values against its hash."""
        if row.exported:
            return row.exported
        name = self._name(number, row)
        versions = [row.concept, *self._versions.get(name, []), Concept(name)]
        canonicals = {concept.canonical for concept in versions}
        for review in self._reviews:
            edits = (e for e in review.edits + review.past if e.key == ("translation", name, ""))
            canonicals |= {edit.value[1] for edit in edits if edit.value}
        members = self._members.get(number, [*map(self._text, row.examples)])
        in_corpus = [text for text in row.concept.paraphrases if self._text(text) in members]
        lists = [*(concept.paraphrases for concept in versions), in_corpus]
        flags = False, True
        for canonical, texts, approved, dropped in product(canonicals, lists, flags, flags):
            concept = Concept(name, canonical, approved, dropped, texts)
            if row_hash(concept) == row.row_hash:
                return ExportedRow.of(concept)
        return ExportedRow.of(Concept(name, paraphrases=in_corpus))._replace(translation="unknown")

    def _exported_texts(self) -> list[str]:
        """Return the sentences that the sheet was exported with."""
        texts = [text for n, each in self._members.items() if n is not None for text in each]
        for number, exported in self._exported.items():
            row = self._sheet.rows[number]
            listed = [t for t in row.concept.paraphrases if cell_hash(t) in exported.paraphrases]
            texts += [self._name(number, row), *map(self._text, [*row.examples, *listed])]
        return texts

    def _replaced_wordings(self) -> list[str]:
        """Return the hidden wordings that a search and replace has changed.

        It changed the examples too, which so look erased. But the new words are the reviewer's.
        """
        rows = ((number, self._sheet.rows[number]) for number in self._exported)
        return [
            row.exported_wording
            for number, row in rows
            if self._text(row.exported_wording) != self._name(number, row)
        ]

    def _deleted(self) -> dict[int, ConceptRow]:
        """Return a row for each that the reviewer deleted, with its concept marked as dropped."""
        sheet = self._sheet
        names = {n: texts[0] for n, texts in self._members.items() if n not in (None, OUTLIER)}
        names |= {int(number): name for number, name in (self._exported_names or {}).items()}
        missing = {n: name for n, name in names.items() if n is not None and n not in sheet.rows}
        lacking = sheet.exported.rows - len(self._exported) - len(missing) if sheet.exported else 0
        if self._exported_names is None and lacking > 0:
            problem = "rows were deleted, and only the model that wrote this sheet can tell which."
            raise file_error(sheet.path, None, f"{problem} Put them back, with yes under 'drop'.")
        location = RowLocation(sheet.path, "concepts", None)
        return {
            number: ConceptRow(location, Concept(name, dropped=True), sheet.origin, name)
            for number, name in missing.items()
        }

    def _add_row(self, number: int, row: ConceptRow) -> str | None:
        """Add a row's cells. Return its concept's name, or None if the concept was erased."""
        name, location = self._name(number, row), row.location
        exported = self._exported.get(number, ExportedRow([], 0, "", False, []))
        members = self._members.get(number) or self._clusters.get(name, [])
        now = replace(row.concept, wording=self._text(row.concept.wording))
        translation = Edit("translation", name, "", [now.wording, now.canonical, now.approved])
        concept = self.erasure.remainder(name, now, members)
        intact = concept is not None and concept.wording == now.wording
        if not intact and location.row and hashed_value(translation) != exported.translation:
            self.skipped.append(location)
        if concept is None:
            return None
        if erased := self.erasure.erases(name):
            name = translation.concept = concept.wording
        if row.origin and self._is_only_record(name):
            unapproved = "" if now.approved else exported.translation
            exported = exported._replace(translation=unapproved, dropped=False)

        current_texts = [*map(self._text, concept.paraphrases)]
        exported_texts = [self._by_hash[h] for h in exported.paraphrases if h in self._by_hash]
        unchanged = intact and hashed_value(translation) == exported.translation
        canonical = concept.canonical if unchanged else None
        if not location.row and name in self._versions:  # so that it can be put back as it was
            latest = self._versions[name][-1]
            canonical, exported_texts = latest.canonical, latest.paraphrases
        self.unreviewed[name] = ReviewedConcept(
            Concept(name, canonical, paraphrases=[*exported_texts]),
            [name],
            self.erasure.kept([name, *members]),
            added=not row.origin or (erased and intact),
        )
        self._add(Cell(location, Edit("drop", name, "", now.dropped), exported.dropped))
        if location.row and intact:
            translation.added = None if row.origin else number
            self._add(Cell(location, translation, exported.translation or None))
            for text in dict.fromkeys([*current_texts, *exported_texts]):
                edit = Edit("paraphrase", name, text, text in current_texts)
                self._add(Cell(location, edit, text in exported_texts))
        return name

    def _is_only_record(self, name: str) -> bool:
        """Return whether another model exported the row, with decisions that this one lacks."""
        merged = (edit.concept == name for review in self._reviews for edit in review.edits)
        return self._exported_names is None and (not self._decisions.find(name) or any(merged))

    def _add_answers(self, name: str, row: ConceptRow) -> None:
        now, exported = (
            [self._names[number] for number in numbers if number in self._names]
            for numbers in (row.answers, row.exported_answers)
        )
        if row.origin and self._is_only_record(name):
            exported = []
        self.unreviewed[name].concept.answers = exported
        if row.location.row:
            self._add(Cell(row.location, Edit("answers", name, "", now), exported))

    def _add_moves(self) -> None:
        for member in self._sheet.members or []:
            text, before = self._text(member.text), member.before
            moved = member.now != (OUTLIER if before is None else before)
            has_target = member.now == OUTLIER or member.now in self._names
            if self.erasure.erases(text) or not has_target:
                self.skipped += [member.location] * moved
                continue
            # "" stands for a concept that has been erased, and so has no name.
            exported = None if before in (None, OUTLIER) else self._names.get(before or 0, "")
            move = Edit("move", "", text, self._names.get(member.now))
            self._add(Cell(member.location, move, exported))

    def _add(self, cell: Cell) -> None:
        other = self.cells.get(cell.edit.key)
        if other and other.edited and cell.edited and other.edit != cell.edit:
            problem = f"row {other.location.row} says otherwise of this text. Keep one."
            raise cell.location.error(problem)
        if not other or cell.edited:
            self.cells[cell.edit.key] = cell
