"""Merges a review three-way: the sheet as handed out, as it came back, and what is decided now."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from dragoman.concepts.comparison import Cell, Comparison, marked
from dragoman.concepts.decisions import Decided, Decisions
from dragoman.concepts.edits import Edit, Key, Kind, Review
from dragoman.concepts.inventory import Inventory
from dragoman.concepts.phrasebook import mark

Preference = Literal["file", "model"] | None
_OF_A_ROW: tuple[Kind, ...] = ("translation", "drop", "merge")


@dataclass
class Outcome:
    """What came of one file's edits, besides those that were simply taken."""

    conflicts: list[str] = field(default_factory=list)
    undone: int = 0
    overtaken: int = 0  # taken before from another copy, and changed since
    absent: int = 0  # taken before from a file at this path, which this one does not continue


class Merge:
    """One copy's edits into `decisions`. It changes those, and `reviews`, in place.

    An edit counts once, when it first appears, so that an old or untouched copy changes nothing.
    It is undone when it leaves the file that it came from. It is a conflict if it meets a decision
    that its reviewer has not seen, and then that decision holds.
    """

    def __init__(
        self,
        sheet: Comparison,
        review: Review,
        reviews: list[Review],
        found: Inventory,
        decisions: Decisions,
    ) -> None:
        self.sheet, self.review, self.reviews, self.decisions = sheet, review, reviews, decisions
        self.copies = [r for r in reviews if r.origin == review.origin and r is not review]
        self.found = {concept.wording: concept for concept in found.concepts}
        self.edited = {key: cell for key, cell in sheet.cells.items() if cell.edited}
        self.own: dict[Key, list[Edit]] = {}  # each cell's earlier values in this copy

    def run(self, prefer: Preference, untouched: bool) -> Outcome:
        """`untouched` says that the file is byte for byte what a run wrote."""
        review, outcome = self.review, Outcome()
        last, reverted = self._since_last_version(prefer, untouched, outcome)

        # All is judged first, so that the edits of one file never conflict with one another.
        taking, edits = [], []
        taken = {edit.identity for edit in review.absent}.union(
            *map(Review.ever_taken, self.copies)
        )
        held = self._held_by_others()
        for key, cell in (self.edited | reverted).items():
            earlier, undo = last.get(key), key in reverted
            edit = replace(cell.edit, conflict=False)
            edits += [] if undo else [edit]
            if earlier == edit or self._holds(edit):
                continue
            if undo and earlier and not self._holds(earlier):  # a later decision has replaced it
                continue
            if prefer != "file" and not undo and key not in self.own and edit.identity in taken:
                outcome.overtaken += 1
                continue
            others = self._unseen(cell) if not undo else []
            if earlier and earlier.identity in held and self._holds(earlier):
                others.append(earlier)
            if not others or prefer == "file":
                taking += [(cell, earlier), *((c, None) for c in self._overruling(cell, others))]
                outcome.undone += undo
            elif prefer is None:
                edit.conflict = True
                edits += [earlier] if undo and earlier else []  # so it can be undone later
                outcome.conflicts.append(
                    f"{cell.place}: this {edit}, but another review {others[0]}."
                )

        edits += [e for key, e in last.items() if key not in self.edited and key not in reverted]
        now = {edit.identity for edit in edits}
        review.past += [e for e in last.values() if e.identity not in now and e not in review.past]
        review.absent = [edit for edit in review.absent if edit.identity not in now]
        review.edits = edits
        self._apply(taking)
        return outcome

    def _since_last_version(
        self, prefer: Preference, untouched: bool, outcome: Outcome
    ) -> tuple[dict[Key, Edit], dict[Key, Cell]]:
        """The edits that were last taken from this copy, and the cells that have lost theirs."""
        review = self.review
        last = {edit.key: edit for edit in review.edits if not edit.conflict}
        if prefer == "file":
            last, review.absent = {edit.key: edit for edit in review.absent} | last, []
        cells = {key: self.sheet.without(e) for key, e in last.items() if key not in self.edited}
        reverted = {key: cell for key, cell in cells.items() if cell}
        if prefer != "file" and reverted and (untouched or self._is_another_copy(last, reverted)):
            leaving = [k for k in last if k not in self.edited or self.edited[k].edit != last[k]]
            review.absent += [last.pop(key) for key in leaving]
            outcome.absent, reverted = len(reverted), {}
        else:
            for edit in [*review.past, *last.values()]:
                self.own.setdefault(edit.key, []).append(edit)
        return last, reverted

    def _is_another_copy(self, last: dict[Key, Edit], reverted: dict[Key, Cell]) -> bool:
        """Whether a second reviewer's copy seems to have been saved under the first one's name.

        A copy that is continued keeps most of its edits, or at least gains none as it loses them.
        """
        before = {edit.key for edit in self.review.edits} | last.keys()
        same = sum(last.get(key) == cell.edit for key, cell in self.edited.items())
        return bool(self.edited.keys() - before) and same < len(reverted)

    def _held_by_others(self) -> set[str]:
        """The edits of other reviewers. A copy with none of its own is a backup of this one."""
        ours = self.review.ever_taken() | {cell.edit.identity for cell in self.edited.values()}
        theirs = ({edit.identity for edit in copy.edits} for copy in self.copies)
        return {identity for edits in theirs if edits - ours for identity in edits}

    def _current(self, key: Key) -> Edit | None:
        """What reviewers have decided of one thing, if anything."""
        kind, name, text = key
        if kind == "move":
            return (
                Edit(*key, self.decisions.placed[text]) if text in self.decisions.placed else None
            )
        if not (decided := self.decisions.find(name)):
            return None
        c = decided.concept
        values = {
            "translation": [c.wording, c.canonical, c.approved] if c.translated else None,
            "drop": c.dropped or None,
            "merge": decided.merged_into,
            "paraphrase": decided.vouched.get(text),
        }
        return None if values[kind] is None else Edit(*key, values[kind])

    def _value(self, kind: Kind, value: Any) -> Any:
        """A marked value in which each concept has one name, whatever a sheet calls it."""
        if kind in ("merge", "move") and (chain := self.decisions.chain(value)):
            return chain[-1 if kind == "move" else 0].names[0]
        return value

    def _holds(self, edit: Edit) -> bool:
        if current := self._current(edit.key):
            return bool(
                self._value(edit.kind, marked(current)) == self._value(edit.kind, marked(edit))
            )
        return edit.kind in ("drop", "merge") and not edit.value

    def _unseen(self, cell: Cell) -> list[Edit]:
        """The decisions that stand in an edit's way, and that this copy has never shown."""
        kind, name, text = cell.edit.key
        if kind == "paraphrase" and not cell.edit.value:
            return []
        if kind in ("move", "paraphrase"):
            home = self.decisions.chain(name or cell.edit.value)
            other, represented = self.decisions.find(text), self._current(("translation", text, ""))
            apart = other and not other.merged_into and other not in home
            if apart and represented and represented.value[0] == text:
                return [represented]
            placed = self._current(("move", "", text))
            stays = placed and home and self.decisions.chain(placed.value)[-1:] == home[-1:]
            return [placed] if placed and not stays and not self._has_seen(placed) else []
        keys: list[Key] = [(each, name, "") for each in _OF_A_ROW]
        if kind == "merge" and cell.edit.value:
            keys.append(("drop", cell.edit.value, ""))
            if self.decisions.find(name) in self.decisions.chain(cell.edit.value):
                keys.append(("merge", cell.edit.value, ""))
        decided = filter(None, map(self._current, keys))
        return [edit for edit in decided if not self._has_seen(edit)]

    def _has_seen(self, decided: Edit) -> bool:
        values = [marked(edit) for edit in self.own.get(decided.key, [])]
        if decided.kind == "move":  # to vouch for a text places it too
            values += [name for kind, name, text in self.own if text == decided.text and name]
        if cell := self.sheet.cells.get(decided.key):
            values += [cell.written, marked(cell.edit)]
            if decided.kind == "translation":  # the same words, which one of the two approved
                values.append(mark(*cell.edit.value[:2], not cell.edit.value[2]))
        seen = [self._value(decided.kind, value) for value in values]
        return self._value(decided.kind, marked(decided)) in seen

    def _overruling(self, cell: Cell, others: Iterable[Edit]) -> list[Cell]:
        """What this sheet says of the other decisions that an edit overrules."""
        keys = (other.key for other in others if other.key != cell.edit.key)
        return [
            self.sheet.cells[key] for key in keys if key[0] != "move" and key in self.sheet.cells
        ]

    def _decided(self, name: str | None) -> Decided | None:
        """The named concept, which from now on keeps the members that its row had."""
        if name is None:
            return None
        blank = self.sheet.blanks.get(name)
        if not (decided := self.decisions.find(name)) and blank:
            self.decisions.concepts.append(decided := replace(blank, members=[name]))
        if decided and blank:
            pinned = {text for each in self.decisions.concepts for text in each.members}
            decided.members += [text for text in blank.members if text not in pinned]
        return decided

    def _apply(self, taking: list[tuple[Cell, Edit | None]]) -> None:
        # Concepts are looked up first, since an edit may give one the wording that another had.
        edits = [cell.edit for cell, _ in taking]
        names = [e.concept for e in edits] + [e.value for e in edits if e.kind in ("merge", "move")]
        concepts = {name: self._decided(name) for name in dict.fromkeys(names) if name}
        for cell, earlier in taking:
            kind, name, text = cell.edit.key
            value, decided = cell.edit.value, concepts.get(name)
            target = concepts.get(value) if kind in ("merge", "move") else None
            if kind == "move":
                self.decisions.placed[text] = target.names[0] if target else None
                if target and cell.edited:  # to move an utterance is to say that it means the same
                    target.vouched[text] = True
            elif decided is None:
                continue
            elif kind == "translation":
                self._translate(decided, cell, earlier)
            elif kind == "drop":
                decided.concept.dropped = value
            elif kind == "merge":
                decided.merged_into = target.names[0] if target else None
            else:
                self._vouch(decided, cell)
        self._close_conflicts(edits)

    def _translate(self, decided: Decided, cell: Cell, earlier: Edit | None) -> None:
        concept = decided.concept
        if cell.edit.value is None:
            self.decisions.concepts.remove(decided)
            placed = self.decisions.placed.items()
            self.decisions.placed = {text: n for text, n in placed if n not in decided.names}
            return
        wording, canonical, approved = cell.edit.value
        shown = marked(earlier) if earlier else cell.written
        if (concept.wording, concept.canonical) == (wording, canonical):
            # Another reviewer's approval of the same words stays, unless this one takes it back.
            approved |= concept.approved and shown != mark(wording, canonical, True)
        if earlier and concept.wording in decided.names[1:]:
            decided.names.remove(concept.wording)
        decided.names = list(dict.fromkeys([*decided.names, wording]))
        stored = self.found.get(wording)
        concept.wording, concept.canonical, concept.approved = wording, canonical, approved
        concept.translated = cell.edited or approved or not stored or stored.canonical != canonical

    def _vouch(self, decided: Decided, cell: Cell) -> None:
        text, placed = cell.edit.text, self.decisions.placed
        decided.vouched[text] = cell.edit.value
        if cell.edit.value and cell.edited:
            placed[text] = decided.names[0]
        elif not cell.edited and placed.get(text) in decided.names and not cell.edit.value:
            del placed[text]

    def _close_conflicts(self, edits: list[Edit]) -> None:
        """An edit on another phrasebook settles a conflict over the same concept or utterance."""

        def subject(edit: Edit) -> object:
            return edit.text or self.decisions.find(edit.concept)

        settled = set(map(subject, edits)) - {None}
        for review in self.reviews:
            for edit in review.edits:
                if edit.conflict and review.origin != self.review.origin:
                    edit.conflict = subject(edit) not in settled
