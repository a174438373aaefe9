"""`dragoman proposals`: hands what speakers confirmed or corrected to the reviewer."""

import argparse
from pathlib import Path

from dragoman.errors import unwritable


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman proposals",
        description="Write proposals.xlsx beside the model. `dragoman review` then takes the rows "
        "that the reviewer has approved into the phrasebook.",
    )
    parser.add_argument("model", help="a model folder")
    parser.add_argument("file", help="the file of `dragoman serve --proposals`")
    args = parser.parse_args(argv)

    from dragoman.concepts.inventory import sentence_key
    from dragoman.files.ledger import write_output
    from dragoman.review import proposals
    from dragoman.runtime.model import load

    folder = Path(args.model).expanduser()
    model, found = load(folder), proposals.read_proposals(Path(args.file).expanduser())
    books = {p.direction: model.phrasebook_for(*p.direction) for p in found}
    decided = {direction: book.decided for direction, book in books.items() if book}
    fitting = [p for p in found if p.direction in decided]
    new = [p for p in fitting if sentence_key(p.text) not in decided[p.direction]]
    path = folder.absolute().parent / proposals.FILE
    try:
        path = write_output(path, proposals.write(new, model.engines.verifier))
    except OSError as error:
        raise unwritable(path, error, "and try again") from error
    print(
        f"Sentences to review: {len(new):,}. Reviewed before: {len(fitting) - len(new):,}. "
        f"In a direction that has no phrasebook: {len(found) - len(fitting):,}.\n"
        f"Wrote {path}. Put yes under 'approved', and give it to `dragoman review`."
    )
