"""Lists what speakers confirmed or corrected, as a workbook for the reviewer."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from dragoman.concepts.inventory import sentence_key
from dragoman.corpus.validation import normalise_text
from dragoman.errors import file_error
from dragoman.files.journal import Journal
from dragoman.interfaces import Verifier
from dragoman.progress import tell
from dragoman.review.phrasebook import workbook
from dragoman.verification import explain

Kind = Literal["confirmed", "corrected", "chose"]
Direction = tuple[str, str]

FILE = "proposals.xlsx"
COLUMNS = {"from": 7, "into": 7, "proposed sentence": 48, "translation": 48, "approved": 10}
NOTES = {"times": 7, "what the speaker did": 48, "problem": 48}


@dataclass
class Proposal:
    """A sentence and its translation, which may be missing, as speakers have used them."""

    direction: Direction
    text: str
    translation: str
    how: Counter[str] = field(default_factory=Counter)


def read_proposals(path: Path) -> list[Proposal]:
    """Read the file that `dragoman serve --proposals` writes. The commonest pair comes first."""
    found: dict[object, Proposal] = {}
    if not path.is_file():
        raise file_error(path, None, "there is no such file. Check the path.")
    for entry in Journal(path).entries():
        line, record = entry.line, entry.record()
        if entry.is_cut_short():
            tell(f"{path}, line {line}: a record was cut short, and is left out.")
            continue
        try:
            direction = str(record["lang"]), str(record["into"])
            translation = normalise_text(record["translation"] or "")
            for text, how in _sentences(record):
                key = direction, sentence_key(text), sentence_key(translation)
                found.setdefault(key, Proposal(direction, text, translation)).how[how] += 1
        except (KeyError, TypeError):
            problem = "this is no proposal. Name the file of `dragoman serve --proposals`."
            raise file_error(path, line, problem) from None
    return sorted((p for p in found.values() if p.text), key=lambda p: -p.how.total())


def _sentences(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    text, original = normalise_text(record["text"]), normalise_text(record["original"] or "")
    if record["kind"] == "corrected" and original:
        yield text, f"corrected it from “{original}”"
        return
    yield text, "confirmed it"
    if record["kind"] == "chose" and original and sentence_key(original) != sentence_key(text):
        yield original, f"said this, and chose “{text}”"


def write(proposals: list[Proposal], verifier: Verifier) -> bytes:
    """Return the workbook, in which nothing is approved."""
    rows: list[list[str | int]] = []
    for p in proposals:
        problem = "It was not translated."
        if p.translation:
            mismatches = verifier.verify(p.text, p.translation, *p.direction)
            problem = explain(mismatches) if mismatches else ""
        how = "\n".join(text for text, _ in p.how.most_common(5))
        rows.append([*p.direction, p.text, p.translation, "no", p.how.total(), how, problem])
    return workbook(proposals=(COLUMNS | NOTES, rows))
