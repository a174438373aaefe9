"""Checks a recogniser's n-best list, from a corpus or from a caller."""

import json
import math
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from dragoman.data import Hypothesis
from dragoman.errors import DragomanError

MAX_HYPOTHESES = 1000
_EXAMPLE = '[{"text": "chest pain", "score": -1.2}]'


def checked_nbest(given: Any, where: str) -> tuple[Hypothesis, ...]:
    """Make hypotheses of `Hypothesis` objects, mappings, (text, score) pairs, or their JSON.

    A list of texts alone is scored by rank.
    """
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            given = None
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise DragomanError(f"{where} must be a list like {_EXAMPLE}.")
    entries = [_fields(entry) for entry in given]
    if len(entries) > MAX_HYPOTHESES:
        raise DragomanError(f"{where} has over {MAX_HYPOTHESES:,} hypotheses. Keep the best.")
    by_rank = all(entry.keys() == {"text"} for entry in entries)
    found = []
    for rank, entry in enumerate(entries):
        place = f"hypothesis {rank + 1} of {where}"
        if not isinstance(text := entry.get("text"), str):
            raise DragomanError(f'{place} has no "text". Write the list like {_EXAMPLE}.')
        found.append(Hypothesis(text, 0.0 - rank if by_rank else _score(entry.get("score"), place)))
    return tuple(found)


def _fields(entry: Any) -> dict[str, Any]:
    if isinstance(entry, Hypothesis):
        return {"text": entry.text, "score": entry.score}
    if isinstance(entry, Mapping):
        return {str(key).strip().lower(): value for key, value in entry.items()}
    if isinstance(entry, list | tuple) and len(entry) == 2:
        return {"text": entry[0], "score": entry[1]}
    return {"text": entry}


def _score(value: Any, place: str) -> float:
    try:
        is_number = isinstance(value, Real | str) and not isinstance(value, bool)
        score = float(value) if is_number else math.nan
    except (ValueError, OverflowError):
        score = math.nan
    if not math.isfinite(score):
        problem = f'the "score" of {place} is {reprlib.repr(value)}'
        raise DragomanError(f"{problem}. Give it a finite number, such as -1.2.")
    return score
