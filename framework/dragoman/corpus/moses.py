"""Reads n-best lists in the format of Moses: id ||| text ||| features ||| score."""

import math
from collections import defaultdict
from pathlib import Path

from dragoman.corpus.validation import normalise_text
from dragoman.data import Hypothesis
from dragoman.errors import file_error
from dragoman.files.text import read_lines

_FORMAT = "Write each line as: id ||| text ||| features ||| score"


def read_nbest(path: Path, count: int, origin: str) -> dict[int, list[Hypothesis]]:
    """Read a Moses n-best file into a list of hypotheses for each sentence's id, the best first.

    Ids must be below `count`. For that error, `origin` names what holds the sentences.
    """
    lists = defaultdict(list)
    for number, line in read_lines(path):
        if line.strip():
            at, hypothesis = _parse(path, number, line)
            if at >= count:
                problem = f"the id is {at}, but {origin} has {count} sentences, counted from 0."
                raise file_error(path, number, f"{problem} Check that the lists are for it.")
            lists[at].append(hypothesis)
    return {at: sorted(found, key=lambda h: -h.score) for at, found in lists.items()}


def _parse(path: Path, number: int, line: str) -> tuple[int, Hypothesis]:
    """Parse one line. Further fields, such as Moses's alignments, are ignored."""
    fields = [field.strip() for field in line.split("|||")]
    if len(fields) < 4:
        raise file_error(path, number, f"there are fewer than four fields. {_FORMAT}")
    try:
        at, score = int(fields[0]), float(fields[3])
    except ValueError:
        at, score = -1, math.nan
    if at < 0 or not math.isfinite(score):
        problem = f"the id must be a whole number from 0, and the score a number. {_FORMAT}"
        raise file_error(path, number, problem)
    return at, Hypothesis(normalise_text(fields[1]), score)
