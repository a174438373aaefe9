"""Reads the proposals that a reviewer has approved, as edits of the current phrasebook."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dragoman.concepts.inventory import Concept, sentence_key
from dragoman.concepts.trained import Concepts
from dragoman.corpus.validation import normalise_text
from dragoman.files.tables import open_table, read_table
from dragoman.meaning import differences
from dragoman.review.phrasebook import ExportedRow
from dragoman.review.phrasebook_reader import ConceptRow, EditedPhrasebook, RowLocation
from dragoman.review.proposals import COLUMNS, Direction
from dragoman.stored.hashes import digest

_SENTENCE = "proposed sentence"


class Approval(NamedTuple):
    location: RowLocation
    concept: Concept


def has_proposals(path: Path) -> bool:
    """Tell a sheet of proposals from a phrasebook. The server's own file is neither."""
    header = open_table(path, [[_SENTENCE]], [], sheet=None)
    if header.shown.startswith('{"time"'):
        raise header.error("nobody has reviewed this. `dragoman proposals` makes it a workbook.")
    return header.has(_SENTENCE)


def read_approvals(path: Path) -> dict[Direction, list[Approval]]:
    """Read the approved rows, by direction. All others are ignored."""
    found: dict[Direction, dict[str, Approval]] = defaultdict(dict)
    for line, cells in read_table(path, list(COLUMNS)):
        where = RowLocation(path, "proposals", line)
        if not where.flag(cells, "approved"):
            continue
        text, translation = normalise_text(cells[_SENTENCE]), normalise_text(cells["translation"])
        if not (text and translation):
            raise where.error("it is approved, but lacks a text. Write it, or say no.")
        approval = Approval(where, Concept(text, translation, approved=True))
        first = found[cells["from"], cells["into"]].setdefault(sentence_key(text), approval)
        if first.concept.canonical != translation:
            raise where.error(f"row {first.location.row} approves another translation. Keep one.")
    return {direction: list(rows.values()) for direction, rows in found.items()}


def as_edits(
    approvals: list[Approval], concepts: Concepts, direction: Direction, origin: str
) -> tuple[EditedPhrasebook, list[str]]:
    """Enter approvals into the phrasebook `origin`, as its reviewer would. Return it, and notes.

    A proposal never overrules a review, since its own reviewer may not have seen that.
    """
    path, inventory = approvals[0].location.path, concepts.matcher.inventory
    shown, nowhere = inventory.nonempty(), RowLocation(path, "proposals", 1)
    number_of, rows = {c.wording: n for n, c in shown.items()}, {}
    for number, c in shown.items():
        answers = [number_of[name] for name in c.answers if name in number_of]
        row = ConceptRow(nowhere, c, origin, c.wording, answers=answers, exported_answers=answers)
        rows[number] = replace(row, exported=ExportedRow.of(c, direction, len(shown)))
    taken, canonicals, notes = concepts.decided, inventory.canonicals(), []
    # A sentence that is given an approved row's translation is its paraphrase, and no new row.
    approved = {c.canonical: n for n, c in shown.items() if c.approved and c.is_usable}
    for new, (where, concept) in enumerate(approvals, len(inventory.concepts)):
        if sentence_key(concept.wording) in taken:
            if canonicals.get(concept.wording) != concept.canonical:
                notes.append(f"{where}: a review has decided this sentence. Edit the phrasebook.")
        elif (n := number_of.get(concept.wording)) is not None:
            # The corpus's paraphrases were not on the reviewer's sheet, so they are not approved.
            rows[n] = replace(rows[n], location=where, concept=concept)
        elif (n := approved.get(concept.canonical)) is not None and all(
            each.kind == "wording"
            for each in differences(concept.wording, shown[n].wording, direction[0])
        ):
            paraphrases = [*rows[n].concept.paraphrases, concept.wording]
            longer = replace(shown[n], paraphrases=paraphrases)
            rows[n] = replace(rows[n], location=where, concept=longer)
        else:
            rows[new] = ConceptRow(where, concept, "", concept.wording)
    return EditedPhrasebook(path, digest(approvals), origin, rows, None), notes
