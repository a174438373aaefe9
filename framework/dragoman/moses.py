"""N-best lists in the format of Moses: id ||| text ||| features ||| score."""

import math
from collections import defaultdict
from pathlib import Path

from dragoman.data import Hypothesis
from dragoman.errors import file_error
from dragoman.files import read_lines
from dragoman.records import plain

_FORMAT = "Write each line as: id ||| text ||| features ||| score"


def read_lists(path: Path, count: int, origin: str) -> dict[int, list[Hypothesis]]:
    """By id, the best first. `origin` names what holds the `count` sentences that ids stand for."""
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
    """Moses may add alignments after the score, in further fields."""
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
    return at, Hypothesis(plain(fields[1]), score)
