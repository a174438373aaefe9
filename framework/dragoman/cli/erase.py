"""`dragoman erase`: erases a person from a model, its outputs, the caches and a server's files."""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from dragoman.errors import DragomanError, file_error, unwritable
from dragoman.files.journal import Journal

if TYPE_CHECKING:
    from dragoman.corpus.erasing import Person


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman erase",
        description="Erase every dialog that names a person. The model is trained again without "
        "them, which takes as long as its run did. Your own files are listed, and not changed.",
    )
    parser.add_argument("out", help="a run's output folder, or the model in it")
    parser.add_argument("name", nargs="+", help="a name as the dialogs have it, or a dialog's id")
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="NAME",
        help="another name, spelling or number of theirs; repeatable",
    )
    for option in "--log", "--proposals":
        parser.add_argument(
            option,
            action="append",
            default=[],
            metavar="FILE",
            help=f"a file of `dragoman serve {option}`; repeatable",
        )
    parser.add_argument("--train", metavar="FILE", help="the training file, if it has moved")
    parser.add_argument("--dry-run", action="store_true", help="say where they are; erase nothing")
    args = parser.parse_args(argv)

    from dragoman.corpus.erasing import Person
    from dragoman.erase.logs import theirs
    from dragoman.erase.search import files_with
    from dragoman.stored.store import MANIFEST

    out = Path(args.out).expanduser()
    out = out.absolute().parent if out.name == "model" and (out / MANIFEST).is_file() else out
    if not (out / "model" / MANIFEST).is_file():
        raise file_error(out, None, "there is no model here. Name the `out` of a run or of a job.")
    person = Person([" ".join(args.name), *args.also])
    journals = [_journal(path) for path in [*args.log, *args.proposals]]
    is_theirs = theirs(journals, person)
    left, failure = _from_model(args, out, person)
    for journal in journals:  # after the training, so that one that is stopped can be repeated
        try:
            count = (
                sum(map(is_theirs, journal.entries()))
                if args.dry_run
                else journal.remove(is_theirs)
            )
        except OSError as error:
            raise unwritable(journal.path, error, "and erase again") from error
        print(f"{journal.path}: turns {'to erase' if args.dry_run else 'erased'}: {count:,}.")
    if not args.dry_run:
        _from_outputs(out, person)
    left += map(str, files_with(person, out))
    if not args.dry_run:
        parts = " ".join(args.name).split()
        left += [
            f"whoever else the model calls '{part}'. If that is the same person, add --also {part}"
            for part in parts
            if len(parts) > 1 and part.isalpha() and files_with(Person([part]), out / "model")
        ]
        left += [
            f"the server's {option}, if it keeps one, since no file was named"
            for option, files in [("--log", args.log), ("--proposals", args.proposals)]
            if not files
        ]
        left += ["copies, backups and saved conversations, and a server's open sessions"]
    print("They are also in:" if args.dry_run else "Not reached, so see to these yourself:")
    print("".join(f"  {place}\n" for place in left) or "  nothing else\n", end="")
    if failure:
        raise DragomanError(f"The model could not be trained again. {failure}")


def _journal(path: str) -> Journal:
    if not (journal := Journal(path)).path.is_file():
        raise file_error(path, None, "there is no such file. Check the path.")
    if not all(entry.is_cut_short() or "time" in entry.record() for entry in journal.entries()):
        raise file_error(path, None, "`dragoman serve` did not write this file.")
    return journal


def _from_model(args: argparse.Namespace, out: Path, person: Person) -> tuple[list[str], str]:
    """Train the model again if need be. Give the corpus's places that have them, and any error."""
    from dragoman.erase.model import places_in_corpus, retrain, runs_of
    from dragoman.erase.search import files_with
    from dragoman.runtime.model import load

    places: list[str] = []
    try:
        runs = runs_of(load(out / "model"), out, args.train)
        places = [*dict.fromkeys(p for run in runs for p in places_in_corpus(run, person))]
        if not (places or files_with(person, out / "model")):
            print("Neither the model nor its corpus has that name.")
        elif not args.dry_run:
            retrain(runs, person)
            print(f"{out}: the model was trained again without them, and its outputs replaced.")
    except DragomanError as error:
        return places, str(error)
    return [f"{place}. A later run would learn them again" for place in places], ""


def _from_outputs(out: Path, person: Person) -> None:
    """Delete the caches and the checkpoints, and any unedited sheet of proposals that has them."""
    from dragoman.cli import clear_cache
    from dragoman.erase.search import files_with
    from dragoman.experiments.components.engines import CHECKPOINTS
    from dragoman.files.ledger import is_edited
    from dragoman.review.proposals import FILE

    clear_cache.main([str(out)])
    shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
    for path in files_with(person, out):
        if path.name.replace(".new", "") == FILE and not is_edited(path):
            path.unlink()
            print(f"Deleted {path}. `dragoman proposals` writes it again.")
