"""Takes returned phrasebooks into a model's reviews."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from dragoman.concepts.comparison import Comparison
from dragoman.concepts.decisions import Decisions
from dragoman.concepts.edits import Review
from dragoman.concepts.inventory import Inventory
from dragoman.concepts.merge import Merge, Outcome, Preference
from dragoman.concepts.phrasebook import FILE, digest
from dragoman.concepts.review import Returned, read_review
from dragoman.errors import DragomanError, file_error
from dragoman.language_tags import UNDETERMINED
from dragoman.languages import agree, in_another_language, pair_name
from dragoman.outputs import is_edited, was_written

MAX_PLACES = 5  # that one note lists
_READABLE = (".xlsx", ".csv")
_SPREADSHEETS = (*_READABLE, ".tsv", ".txt", ".xlsm", ".xls", ".xlsb", ".ods", ".fods", ".numbers")


@dataclass
class Taken:
    """What came of one file, for the person who handed it in."""

    concepts: int = 0  # that it edits
    set_aside: int = 0
    conflicts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [f"Conflict: {conflict}" for conflict in self.conflicts] + self.notes


class Reviewing:
    """A working copy of a model's decisions and reviews. `home` is the model's folder.

    `translations` are the corpus's, by source. Those that failed the check show its language too.
    """

    def __init__(
        self,
        found: Inventory,
        languages: Sequence[str],
        decisions: Decisions,
        reviews: list[Review],
        home: Path | None,
        translations: Mapping[str, str] | None = None,
    ) -> None:
        self.translations = {**(translations or {}), **found.canonicals()}
        self.found, self.languages, self.home = found, languages, home
        self.decisions, self.reviews = deepcopy((decisions, reviews))

    def hand_out(self, inventory: Inventory) -> str:
        """Records the rows of a phrasebook of `inventory`, and returns its origin."""
        history = [(review.edits, review.past) for review in self.reviews if review.ever_taken()]
        origin = digest([self.languages, inventory.concepts, inventory.members(), history])
        self.decisions.record_handout(origin, inventory)
        return origin

    def take(self, sheet: Returned, prefer: Preference = None, asked: bool = True) -> Taken:
        """Merges one file. One that was not `asked` for is passed over if it has nothing to say."""
        untouched = bool(self.home and was_written(sheet.digest, self.home.parent))
        review = self._review_of(sheet, untouched)
        copies = [r for r in self.reviews if r.origin == sheet.origin and r is not review]
        compared = Comparison(sheet, self.found, self.decisions, [review, *copies])
        edits = [cell.edit for cell in compared.cells.values() if cell.edited]
        taken = Taken(
            len({e.value if e.kind == "move" else e.concept for e in edits} - {None}),
            sum(edit.kind == "move" and edit.value is None for edit in edits),
        )
        if asked or (not untouched and (edits or review.edits or compared.skipped)):
            self._check(sheet, compared)
            if not any(review is other for other in self.reviews):
                self.reviews.append(review)
            review.file = self._file(sheet.path)
            if any(sheet.digest in other.digests for other in self.reviews) and not prefer:
                # Format 1 took this very file, so its edits are only recorded.
                review.past += [edit for edit in review.edits if edit not in edits]
                review.edits = edits
            else:
                merge = Merge(compared, review, self.reviews, self.found, self.decisions)
                outcome = merge.run(prefer, untouched)
                taken.conflicts, taken.notes = outcome.conflicts, _notes(sheet.path, outcome)
        if places := [*dict.fromkeys(map(str, compared.skipped))]:
            taken.notes.append(
                f"Edits of sentences that the corpus no longer holds are left out: {len(places):,} "
                f"({'; '.join(places[:MAX_PLACES])}). Add such a sentence as a new row to keep it."
            )
        if compared.erasure.sentences:
            taken.notes.append(
                f"{sheet.path} still holds sentences that the corpus does not. No run changes or "
                "deletes your own files, so delete it if they are to be erased."
            )
        return taken

    def take_from(self, folder: Path, but: Path | None = None) -> list[str]:
        """Merges each phrasebook that a person saved in `folder`. Returns what they should know."""
        stem, notes = Path(FILE).stem, []
        paths = [
            path
            for path in folder.glob("*")
            # A spreadsheet keeps a lock file, ~$NAME or .~lock.NAME, beside an open workbook.
            if stem in path.stem.lower() and not path.name.startswith((".", "~$"))
            if path.suffix.lower() in _SPREADSHEETS and path.is_file() and is_edited(path)
            if not (but and but.exists() and path.samefile(but))
        ]
        for path in sorted(paths, key=lambda path: (path.stat().st_mtime, path.name)):
            try:
                sheet = read_review(path)
            except DragomanError as error:
                if path.name.lower().startswith(stem) and path.suffix.lower() in _READABLE:
                    raise
                notes.append(f"No edit was taken from {path.name}. {error}")
                continue
            notes += self.take(sheet, asked=False).lines()
        return notes

    def problems(self, inventory: Inventory) -> dict[int, list[str]]:
        """What a reviewer should settle, by concept: in the corpus, and between reviews."""
        problems: dict[int, list[str]] = {}
        concept_of = dict(zip(inventory.texts, inventory.concept_of.tolist(), strict=True))
        for text, problem in inventory.problems.items():
            concept = inventory.concepts[concept_of[text]] if concept_of[text] >= 0 else None
            if concept and not (
                concept.translated and text in (concept.wording, *concept.paraphrases)
            ):
                problems.setdefault(concept_of[text], []).append(problem)
        for edit in (edit for review in self.reviews for edit in review.edits if edit.conflict):
            names = [decided.concept.wording for decided in self.decisions.chain(edit.concept)]
            for name in [*reversed(names), edit.concept, edit.text, str(edit.value)]:
                if concept_of.get(name, -1) >= 0:
                    problem = f"Conflict: a review that was not taken {edit}."
                    problems.setdefault(concept_of[name], []).insert(0, problem)
                    break
        return problems

    def _file(self, path: Path) -> str:
        """A copy is known by its path from the model, so that the two can move together."""
        path = path.resolve()
        beside = self.home and path.is_relative_to(self.home.parent)
        return digest(os.path.relpath(path, self.home) if beside else str(path))

    def _review_of(self, sheet: Returned, untouched: bool) -> Review:
        file = self._file(sheet.path)
        copies = {review.file: review for review in self.reviews if review.origin == sheet.origin}
        # Format 1 did not record the path. It is this one if the content or the name says so.
        unplaced = copies.get(None)
        named = sheet.path.name.replace(".new", "") == FILE and not untouched
        if unplaced and (named or sheet.digest in unplaced.digests[-1:]):
            copies.setdefault(file, unplaced)
        return copies.get(file) or Review(sheet.origin, file)

    def _check(self, sheet: Returned, compared: Comparison) -> None:
        """Refuse a phrasebook in other languages, or of other sentences."""
        remedy = "Review it into the model that wrote it, and keep it out of this model's folder."
        stated = sheet.written.languages if sheet.written else [UNDETERMINED] * 2
        ours = pair_name(self.languages)
        if not all(map(agree, stated, self.languages)):
            problem = f"it translates {pair_name(stated)}, and the model {ours}."
            raise file_error(sheet.path, None, f"{problem} {remedy}")
        if all(decided.added for decided in compared.blanks.values()):
            raise file_error(sheet.path, None, f"the model has none of its sentences. {remedy}")
        if sheet.origin in self.decisions.handouts:
            return
        rows = sheet.rows.values()
        theirs = {
            row.representative: row.concept.canonical for row in rows if row.concept.canonical
        }
        if in_another_language(theirs, self.translations, [stated[1], self.languages[1]]):
            problem = "its canonicals are in another language than the model's."
            raise file_error(sheet.path, None, f"{problem} {remedy}")


def _notes(path: Path, outcome: Outcome) -> list[str]:
    counted = {
        "Edits that have left {} are undone: {:,}.": outcome.undone,
        "Edits in {} that were taken from another copy, and changed since, are not taken again: "
        "{:,}. `dragoman review --prefer file` takes them.": outcome.overtaken,
        "{} seems to be another copy under the same name, so the earlier one's edits hold: "
        "{:,}. `dragoman review --prefer file` undoes them.": outcome.absent,
    }
    return [note.format(path, count) for note, count in counted.items() if count]
