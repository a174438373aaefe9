"""The three-way merge of a review: the sheet as exported, as edited, and the current decisions."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from dragoman.concepts.decisions import Decisions, ReviewedConcept
from dragoman.concepts.edits import Edit, Key, Kind, Review
from dragoman.concepts.inventory import Inventory
from dragoman.review.phrasebook import cell_hash
from dragoman.review.sheet_diff import Cell, SheetDiff, hashed_value

Preference = Literal["file", "model"] | None
_ROW_EDITS: tuple[Kind, ...] = ("translation", "drop", "merge", "answers")


class Merge:
    """Merges one copy's edits into `decisions`, and updates those and `reviews` in place.

    An edit counts once, when it first appears, so that an old or untouched copy changes nothing. It
    is undone when it leaves the file that it came from. It is a conflict if it meets a decision
    that its reviewer has not seen, and then that decision stands.
    """

    def __init__(
        self,
        sheet: SheetDiff,
        review: Review,
        reviews: list[Review],
        discovered: Inventory,
        decisions: Decisions,
    ) -> None:
        self.sheet, self.review, self.reviews, self.decisions = sheet, review, reviews, decisions
        self.copies = [r for r in reviews if r.origin == review.origin and r is not review]
        self.discovered = {concept.wording: concept for concept in discovered.concepts}
        self.edited = {key: cell for key, cell in sheet.cells.items() if cell.edited}
        self.own: dict[Key, list[Edit]] = {}  # each cell's earlier values in this copy
        self.conflicts: list[str] = []
        self.undone = self.superseded = self.absent = 0  # counts of edits, which `notes` explains

    def run(self, prefer: Preference, untouched: bool) -> None:
        """Merge the edits. `untouched` says that the file is byte for byte what a run exported."""
        review = self.review
        last, reverted = self._since_last_version(prefer, untouched)

        # Every edit is judged before any is applied, so one file's edits never conflict.
        accepted, edits = [], []
        merged = {edit.identity for edit in review.absent}
        merged.update(*map(Review.merged_edits, self.copies))
        of_others = self._edits_of_others()
        for key, cell in (self.edited | reverted).items():
            earlier, undo = last.get(key), key in reverted
            edit = replace(cell.edit, conflict=False)
            edits += [] if undo else [edit]
            if earlier == edit or self._is_in_effect(edit):
                continue
            if undo and earlier and not self._is_in_effect(earlier):
                continue  # a later decision has replaced it
            if prefer != "file" and not undo and key not in self.own and edit.identity in merged:
                self.superseded += 1
                continue
            others = self._conflicting(cell) if not undo else []
            if earlier and earlier.identity in of_others and self._is_in_effect(earlier):
                others.append(earlier)
            if not others or prefer == "file":
                accepted.append((cell, earlier))
                accepted += [(each, None) for each in self._overruled_cells(cell, others)]
                self.undone += undo
            elif prefer is None:
                edit.conflict = True
                edits += [earlier] if undo and earlier else []  # so it can be undone later
                self.conflicts.append(
                    f"{cell.location}: this {edit}, but another review {others[0]}."
                )

        edits += [e for key, e in last.items() if key not in self.edited and key not in reverted]
        now = {edit.identity for edit in edits}
        review.past += [e for e in last.values() if e.identity not in now and e not in review.past]
        review.absent = [edit for edit in review.absent if edit.identity not in now]
        review.edits = edits
        self._apply(accepted)

    def notes(self, path: Path) -> list[str]:
        """Explain to the user which edits of the file at `path` were undone or not applied."""
        counted = {
            "Edits that have left {} are undone: {:,}.": self.undone,
            "Edits in {} that were taken from another copy, and changed since, are not taken "
            "again: {:,}. `dragoman review --prefer file` takes them.": self.superseded,
            "{} seems to be another copy under the same name, so the earlier one's edits hold: "
            "{:,}. `dragoman review --prefer file` undoes them.": self.absent,
        }
        return [note.format(path, count) for note, count in counted.items() if count]

    def _since_last_version(
        self, prefer: Preference, untouched: bool
    ) -> tuple[dict[Key, Edit], dict[Key, Cell]]:
        """Return the edits last merged from this copy, and the cells that no longer have theirs."""
        review = self.review
        last = {edit.key: edit for edit in review.edits if not edit.conflict}
        if prefer == "file":
            last, review.absent = {edit.key: edit for edit in review.absent} | last, []
        cells = {k: self.sheet.reverted_cell(e) for k, e in last.items() if k not in self.edited}
        reverted = {key: cell for key, cell in cells.items() if cell}
        if prefer != "file" and reverted and (untouched or self._is_another_copy(last, reverted)):
            leaving = [k for k in last if k not in self.edited or self.edited[k].edit != last[k]]
            review.absent += [last.pop(key) for key in leaving]
            self.absent, reverted = len(reverted), {}
        else:
            for edit in [*review.past, *last.values()]:
                self.own.setdefault(edit.key, []).append(edit)
        return last, reverted

    def _is_another_copy(self, last: dict[Key, Edit], reverted: dict[Key, Cell]) -> bool:
        """Return whether a second reviewer's copy seems to have overwritten the first one's.

        A copy that is continued keeps most of its edits, or at least gains none as it loses them.
        """
        before = {edit.key for edit in self.review.edits} | last.keys()
        same = sum(last.get(key) == cell.edit for key, cell in self.edited.items())
        return bool(self.edited.keys() - before) and same < len(reverted)

    def _edits_of_others(self) -> set[str]:
        """Return other reviewers' edits. A copy with none of its own is a backup of this one."""
        ours = self.review.merged_edits() | {cell.edit.identity for cell in self.edited.values()}
        theirs = ({edit.identity for edit in copy.edits} for copy in self.copies)
        return {identity for edits in theirs if edits - ours for identity in edits}

    def _current(self, key: Key) -> Edit | None:
        """Return the current decision for a key, as an edit, if there is one."""
        kind, name, text = key
        if kind == "move":
            placed = self.decisions.placed
            return Edit(*key, placed[text]) if text in placed else None
        if not (reviewed := self.decisions.find(name)):
            return None
        c = reviewed.concept
        values = {
            "translation": [c.wording, c.canonical, c.approved] if c.translated else None,
            "drop": c.dropped or None,
            "merge": reviewed.merged_into,
            "answers": c.answers or None,
            "paraphrase": reviewed.vouched.get(text),
        }
        return None if values[kind] is None else Edit(*key, values[kind])

    def _value(self, kind: Kind, value: Any) -> Any:
        """Normalise a hashed value, so that a concept has one name whatever a sheet calls it."""
        if kind == "answers":
            return [self._value("move", name) for name in value]
        if kind in ("merge", "move") and (chain := self.decisions.chain(value)):
            return chain[-1 if kind == "move" else 0].names[0]
        return value

    def _is_in_effect(self, edit: Edit) -> bool:
        if current := self._current(edit.key):
            a, b = (self._value(edit.kind, hashed_value(each)) for each in (current, edit))
            return bool(a == b)
        return edit.kind in ("drop", "merge", "answers") and not edit.value

    def _conflicting(self, cell: Cell) -> list[Edit]:
        """Return the decisions that conflict with an edit, and that this copy has never shown."""
        kind, name, text = cell.edit.key
        if kind == "paraphrase" and not cell.edit.value:
            return []
        if kind in ("move", "paraphrase"):
            targets = self.decisions.chain(name or cell.edit.value)
            other, represented = self.decisions.find(text), self._current(("translation", text, ""))
            apart = other and not other.merged_into and other not in targets
            if apart and represented and represented.value[0] == text:
                return [represented]
            placed = self._current(("move", "", text))
            stays = placed and targets and self.decisions.chain(placed.value)[-1:] == targets[-1:]
            return [placed] if placed and not stays and not self._has_seen(placed) else []
        keys: list[Key] = [(each, name, "") for each in _ROW_EDITS]
        if kind == "merge" and cell.edit.value:
            keys.append(("drop", cell.edit.value, ""))
            if self.decisions.find(name) in self.decisions.chain(cell.edit.value):
                keys.append(("merge", cell.edit.value, ""))
        decisions = filter(None, map(self._current, keys))
        return [edit for edit in decisions if not self._has_seen(edit)]

    def _has_seen(self, decision: Edit) -> bool:
        values = [hashed_value(edit) for edit in self.own.get(decision.key, [])]
        if decision.kind == "move":  # adding a text as a paraphrase moves it too
            values += [name for kind, name, text in self.own if text == decision.text and name]
        if cell := self.sheet.cells.get(decision.key):
            values += [cell.exported, hashed_value(cell.edit)]
            if decision.kind == "translation":  # the same words, which one of the two approved
                values.append(cell_hash(*cell.edit.value[:2], not cell.edit.value[2]))
        seen = [self._value(decision.kind, value) for value in values]
        return self._value(decision.kind, hashed_value(decision)) in seen

    def _overruled_cells(self, cell: Cell, others: Iterable[Edit]) -> list[Cell]:
        """Return this sheet's cells for the other decisions that an edit overrules."""
        keys = (other.key for other in others if other.key != cell.edit.key)
        cells = self.sheet.cells
        return [cells[key] for key in keys if key[0] != "move" and key in cells]

    def _reviewed_concept(self, name: str) -> ReviewedConcept | None:
        """Find or create the named reviewed concept, and pin the members that its row had."""
        unreviewed = self.sheet.unreviewed.get(name)
        if not (reviewed := self.decisions.find(name)) and unreviewed:
            self.decisions.concepts.append(reviewed := replace(unreviewed, members=[name]))
        if reviewed and unreviewed:
            pinned = {text for each in self.decisions.concepts for text in each.members}
            reviewed.members += [text for text in unreviewed.members if text not in pinned]
        return reviewed

    def _apply(self, accepted: list[tuple[Cell, Edit | None]]) -> None:
        # Concepts are looked up first, since an edit may give one the wording that another had.
        edits = [cell.edit for cell, _ in accepted]
        names = [e.concept for e in edits] + [e.value for e in edits if e.kind in ("merge", "move")]
        concepts = {name: self._reviewed_concept(name) for name in dict.fromkeys(names) if name}
        for cell, earlier in accepted:
            kind, name, text = cell.edit.key
            value, reviewed = cell.edit.value, concepts.get(name)
            target = concepts.get(value) if kind in ("merge", "move") else None
            if kind == "move":
                self.decisions.placed[text] = target.names[0] if target else None
                if target and cell.edited:  # to move an utterance is to say that it means the same
                    target.vouched[text] = True
            elif reviewed is None:
                continue
            elif kind == "translation":
                self._set_translation(reviewed, cell, earlier)
            elif kind == "drop":
                reviewed.concept.dropped = value
            elif kind == "answers":
                reviewed.concept.answers = value
            elif kind == "merge":
                reviewed.merged_into = target.names[0] if target else None
            else:
                self._set_paraphrase(reviewed, cell)
        self._close_conflicts(edits)

    def _set_translation(self, reviewed: ReviewedConcept, cell: Cell, earlier: Edit | None) -> None:
        concept = reviewed.concept
        if cell.edit.value is None:
            self.decisions.concepts.remove(reviewed)
            placed = self.decisions.placed.items()
            self.decisions.placed = {text: n for text, n in placed if n not in reviewed.names}
            return
        wording, canonical, approved = cell.edit.value
        shown = hashed_value(earlier) if earlier else cell.exported
        if (concept.wording, concept.canonical) == (wording, canonical):
            # Another reviewer's approval of the same words stays, unless this one takes it back.
            approved |= concept.approved and shown != cell_hash(wording, canonical, True)
        if earlier and concept.wording in reviewed.names[1:]:
            reviewed.names.remove(concept.wording)
        reviewed.names = list(dict.fromkeys([*reviewed.names, wording]))
        stored = self.discovered.get(wording)
        concept.wording, concept.canonical, concept.approved = wording, canonical, approved
        concept.translated = cell.edited or approved or not stored or stored.canonical != canonical

    def _set_paraphrase(self, reviewed: ReviewedConcept, cell: Cell) -> None:
        text, placed = cell.edit.text, self.decisions.placed
        reviewed.vouched[text] = cell.edit.value
        if cell.edit.value and cell.edited:
            placed[text] = reviewed.names[0]
        elif not cell.edited and placed.get(text) in reviewed.names and not cell.edit.value:
            del placed[text]

    def _close_conflicts(self, edits: list[Edit]) -> None:
        """Close other phrasebooks' conflicts over whatever these edits concern."""

        def subject(edit: Edit) -> object:
            return edit.text or self.decisions.find(edit.concept)

        settled = set(map(subject, edits)) - {None}
        for review in self.reviews:
            for edit in review.edits:
                if edit.conflict and review.origin != self.review.origin:
                    edit.conflict = subject(edit) not in settled
