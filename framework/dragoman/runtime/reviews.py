"""Applies a reviewer's edits to a model: an edited phrasebook, or the approved proposals."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from dragoman.concepts.canonicals import refused_edits
from dragoman.concepts.trained import Concepts, train
from dragoman.corpus.languages import pair_name
from dragoman.errors import DragomanError, unknown
from dragoman.review.merge import Preference
from dragoman.review.phrasebook_reader import EditedPhrasebook
from dragoman.review.proposals_reader import as_edits, read_approvals
from dragoman.review.state import MergeReport, ReviewState
from dragoman.runtime.components import Components

M = TypeVar("M", bound=Components)


def with_review(model: M, sheet: EditedPhrasebook, prefer: Preference) -> tuple[M, MergeReport]:
    """Return the model with the edits of a parsed phrasebook, and their outcome."""
    if not (old := model.concepts):
        raise DragomanError("This model has no concepts. experiment=concepts finds them.")
    reverse = model.reverse_concepts
    if reverse and sheet.translates(reverse.found.lang, old.found.lang):
        old = reverse
    if prefer not in (None, "file", "model"):
        raise unknown("preference", str(prefer), ["file", "model"])
    return _merged(model, old, _review_state(model, old), sheet, prefer)


def with_proposals(model: M, path: Path) -> tuple[M, MergeReport]:
    """Return the model with the approved rows of a sheet of proposals, and their outcome."""
    total = MergeReport()
    for direction, approvals in read_approvals(path).items():
        if not (old := model.phrasebook_for(*direction)):
            problem = f"the model has no phrasebook {pair_name(direction)}. Correct the row."
            raise approvals[0].location.error(problem)
        work = _review_state(model, old)
        origin = work.record_export(old.matcher.inventory)
        sheet, notes = as_edits(approvals, old, direction, origin)
        model, report = _merged(model, old, work, sheet, None)
        total.concepts += report.concepts
        total.conflicts += report.conflicts
        total.notes += notes + report.notes
    return model, total


def _review_state(model: Components, old: Concepts) -> ReviewState:
    languages = [old.found.lang, model.other(old.found.lang)]
    folder = model.home.folder if model.home else None
    return ReviewState(old.found.inventory, languages, old.decisions, old.reviews, folder)


def _merged(
    model: M, old: Concepts, work: ReviewState, sheet: EditedPhrasebook, prefer: Preference
) -> tuple[M, MergeReport]:
    """Merge a sheet into `old`, one of the model's phrasebooks, and train its classifier again."""
    report = work.merge_file(sheet, prefer)
    concepts, _ = train(old.found, work.decisions, work.reviews, model.configs["concepts"])
    source, target = work.languages
    verifier = model.engines.verifier
    report.notes += refused_edits(concepts.matcher.inventory, source, target, verifier)
    if old is model.reverse_concepts:
        reviewed = replace(model, reverse_concepts=concepts)
    else:
        reviewed = replace(model, concepts=concepts)
    if model.home:
        reviewed.home = replace(model.home, unsaved=(*model.home.unsaved, (sheet, prefer)))
    return reviewed, report
