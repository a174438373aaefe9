"""`dragoman review`: puts a reviewer's edits into a stored model."""

import argparse

from dragoman.errors import unwritable


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("dragoman review", description="Take a phrasebook's edits.")
    parser.add_argument("model", help="a model folder, which is updated")
    parser.add_argument("phrasebook", help="the edited workbook, or its first sheet as CSV")
    args = parser.parse_args(argv)

    from dragoman.model import load

    model = load(args.model).reviewed(args.phrasebook)
    try:
        model.save(args.model)
    except OSError as error:
        raise unwritable(args.model, error, "and review again") from error
    assert model.concepts
    review = model.concepts.reviews[-1]
    print(f"Concepts edited: {len(review.edits)}. Utterances set aside: {len(review.set_aside)}.")
