"""Merges edited phrasebooks into a model's decisions and reviews."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from dragoman.concepts.decisions import Decisions
from dragoman.concepts.edits import Review
from dragoman.concepts.inventory import Inventory
from dragoman.corpus.languages import agree, in_another_language, pair_name
from dragoman.errors import DragomanError, file_error
from dragoman.files.ledger import is_edited, was_written
from dragoman.languages.tags import UNDETERMINED
from dragoman.review.merge import Merge, Preference
from dragoman.review.phrasebook import FILE
from dragoman.review.phrasebook_reader import EditedPhrasebook, read_review
from dragoman.review.sheet_diff import SheetDiff
from dragoman.stored.hashes import digest

MAX_ROWS = 5  # that one note lists
_READABLE = (".xlsx", ".csv")
_SPREADSHEETS = (*_READABLE, ".tsv", ".txt", ".xlsm", ".xls", ".xlsb", ".ods", ".fods", ".numbers")


@dataclass
class MergeReport:
    """A summary of merging one file, for the user."""

    concepts: int = 0  # that it edits
    set_aside: int = 0
    conflicts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [f"Conflict: {conflict}" for conflict in self.conflicts] + self.notes


class ReviewState:
    """A working copy of a model's decisions and reviews, into which phrasebooks are merged.

    `home` is the model's folder. `translations` are the corpus's, by source: they identify
    the target language, so those that failed the check count too.
    """

    def __init__(
        self,
        discovered: Inventory,
        languages: Sequence[str],
        decisions: Decisions,
        reviews: list[Review],
        home: Path | None,
        translations: Mapping[str, str] | None = None,
    ) -> None:
        self.translations = {**(translations or {}), **discovered.canonicals()}
        self.discovered, self.languages, self.home = discovered, languages, home
        self.decisions, self.reviews = deepcopy((decisions, reviews))

    def record_export(self, inventory: Inventory) -> str:
        """Record the rows of a phrasebook of `inventory`, and return its origin hash."""
        history = [(review.edits, review.past) for review in self.reviews if review.merged_edits()]
        origin = digest([self.languages, inventory.concepts, inventory.members(), history])
        self.decisions.record_export(origin, inventory)
        return origin

    def merge_file(
        self, sheet: EditedPhrasebook, prefer: Preference = None, explicit: bool = True
    ) -> MergeReport:
        """Merge one file. Unless the user named it (`explicit`), skip it if it changes nothing."""
        untouched = bool(self.home and was_written(sheet.digest, self.home.parent))
        review = self._review_of(sheet, untouched)
        copies = [r for r in self.reviews if r.origin == sheet.origin and r is not review]
        diff = SheetDiff(sheet, self.discovered, self.decisions, [review, *copies], self.languages)
        edits = [cell.edit for cell in diff.cells.values() if cell.edited]
        report = MergeReport(
            len({e.value if e.kind == "move" else e.concept for e in edits} - {None}),
            sum(edit.kind == "move" and edit.value is None for edit in edits),
        )
        if explicit or (not untouched and (edits or review.edits or diff.skipped)):
            self._check_compatible(sheet, diff)
            if not any(review is other for other in self.reviews):
                self.reviews.append(review)
            review.file = self._path_hash(sheet.path)
            if any(sheet.digest in other.digests for other in self.reviews) and not prefer:
                # Format 1 merged this very file, so its edits are only recorded.
                review.past += [edit for edit in review.edits if edit not in edits]
                review.edits = edits
            else:
                merge = Merge(diff, review, self.reviews, self.discovered, self.decisions)
                merge.run(prefer, untouched)
                report.conflicts, report.notes = merge.conflicts, merge.notes(sheet.path)
        if rows := [*dict.fromkeys(map(str, diff.skipped))]:
            report.notes.append(
                f"Edits of sentences that the corpus no longer holds are left out: {len(rows):,} "
                f"({'; '.join(rows[:MAX_ROWS])}). Add such a sentence as a new row to keep it."
            )
        if diff.erasure.sentences:
            report.notes.append(
                f"{sheet.path} still holds sentences that the corpus does not. No run changes or "
                "deletes your own files, so delete it if they are to be erased."
            )
        return report

    def merge_folder(
        self, folder: Path, exclude: Path | None = None, two_way: bool = False
    ) -> list[str]:
        """Merge each edited phrasebook in `folder`, the oldest first. Return notes for the user.

        In a model that is `two_way`, those of the other direction are left to it.
        """
        stem, notes = Path(FILE).stem, []
        paths = [
            path
            for path in folder.glob("*")
            # A spreadsheet keeps a lock file, ~$NAME or .~lock.NAME, beside an open workbook.
            if stem in path.stem.lower() and not path.name.startswith((".", "~$"))
            if path.suffix.lower() in _SPREADSHEETS and path.is_file() and is_edited(path)
            if not (exclude and exclude.exists() and path.samefile(exclude))
        ]
        for path in sorted(paths, key=lambda path: (path.stat().st_mtime, path.name)):
            try:
                sheet = read_review(path)
            except DragomanError as error:
                if path.name.lower().startswith(stem) and path.suffix.lower() in _READABLE:
                    raise
                notes.append(f"No edit was taken from {path.name}. {error}")
                continue
            if not (two_way and sheet.translates(*reversed(self.languages))):
                notes += self.merge_file(sheet, explicit=False).lines()
        return notes

    def problems(self, inventory: Inventory) -> dict[int, list[str]]:
        """List what a reviewer should resolve, by concept: corpus errors and review conflicts."""
        problems: dict[int, list[str]] = {}
        concept_of = dict(zip(inventory.texts, inventory.concept_of.tolist(), strict=True))
        for text, problem in inventory.problems.items():
            c = inventory.concepts[concept_of[text]] if concept_of[text] >= 0 else None
            if c and not (c.translated and text in (c.wording, *c.paraphrases)):
                problems.setdefault(concept_of[text], []).append(problem)
        for edit in (edit for review in self.reviews for edit in review.edits if edit.conflict):
            names = [reviewed.concept.wording for reviewed in self.decisions.chain(edit.concept)]
            for name in [*reversed(names), edit.concept, edit.text, str(edit.value)]:
                if concept_of.get(name, -1) >= 0:
                    problem = f"Conflict: a review that was not taken {edit}."
                    problems.setdefault(concept_of[name], []).insert(0, problem)
                    break
        return problems

    def _path_hash(self, path: Path) -> str:
        """Identify a copy by its path, relative to the model if beside it, so both can be moved."""
        path = path.resolve()
        beside = self.home and path.is_relative_to(self.home.parent)
        return digest(os.path.relpath(path, self.home) if beside else str(path))

    def _review_of(self, sheet: EditedPhrasebook, untouched: bool) -> Review:
        file = self._path_hash(sheet.path)
        copies = {review.file: review for review in self.reviews if review.origin == sheet.origin}
        # Format 1 did not record the path. It is this one if the content or the name says so.
        pathless = copies.get(None)
        named = sheet.path.name.replace(".new", "") == FILE and not untouched
        if pathless and (named or sheet.digest in pathless.digests[-1:]):
            copies.setdefault(file, pathless)
        return copies.get(file) or Review(sheet.origin, file)

    def _check_compatible(self, sheet: EditedPhrasebook, diff: SheetDiff) -> None:
        """Refuse a phrasebook in other languages, or of other sentences."""
        remedy = "Review it into the model that wrote it, and keep it out of this model's folder."
        stated = sheet.exported.languages if sheet.exported else [UNDETERMINED] * 2
        ours = pair_name(self.languages)
        if not all(map(agree, stated, self.languages)):
            problem = f"it translates {pair_name(stated)}, and the model {ours}."
            raise file_error(sheet.path, None, f"{problem} {remedy}")
        if all(reviewed.added for reviewed in diff.unreviewed.values()):
            raise file_error(sheet.path, None, f"the model has none of its sentences. {remedy}")
        if sheet.origin in self.decisions.handouts:
            return
        rows = sheet.rows.values()
        theirs = {r.exported_wording: r.concept.canonical for r in rows if r.concept.canonical}
        if in_another_language(theirs, self.translations, [stated[1], self.languages[1]]):
            problem = "its canonicals are in another language than the model's."
            raise file_error(sheet.path, None, f"{problem} {remedy}")
