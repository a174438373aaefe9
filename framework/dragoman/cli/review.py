"""`dragoman review`: merges a reviewer's edits into a stored model."""

import argparse
from pathlib import Path

from dragoman.errors import DragomanError, unwritable


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("dragoman review", description="Take a phrasebook's edits.")
    parser.add_argument("model", help="a model folder, which is updated")
    parser.add_argument(
        "phrasebook",
        help="the edited phrasebook or proposals: the workbook, or its first sheet as CSV",
    )
    parser.add_argument(
        "--prefer",
        choices=["file", "model"],
        help="settle conflicts with other reviews: for this file, or for what the model holds",
    )
    args = parser.parse_args(argv)

    from dragoman.files.ledger import make_outputs_private
    from dragoman.review.phrasebook_reader import read_review
    from dragoman.review.proposals_reader import has_proposals
    from dragoman.runtime.model import load
    from dragoman.runtime.reviews import with_proposals, with_review
    from dragoman.stored import store

    folder = Path(args.model).expanduser()
    model = load(folder)  # before the lock, which would make folders for a mistyped path
    path = Path(args.phrasebook).expanduser()
    sheet = None if has_proposals(path) else read_review(path)
    try:
        with store.locked(folder):
            if model.home and model.home.is_replaced():
                model = load(folder)
            model, report = (
                with_review(model, sheet, args.prefer) if sheet else with_proposals(model, path)
            )
            model.save(folder)
            make_outputs_private(folder.resolve().parent)
    except OSError as error:
        raise unwritable(args.model, error, "and review again") from error
    print(f"Concepts edited: {report.concepts}. Utterances set aside: {report.set_aside}.")
    for note in report.notes:
        print(note)
    if report.conflicts:
        raise DragomanError(
            "These edits conflict with another review, which holds. All others were taken.\n"
            + "".join(f"  {conflict}\n" for conflict in report.conflicts)
            + "To settle them, review again with --prefer file or --prefer model."
        )
