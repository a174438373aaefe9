"""Removes from a text the values of the secrets that this process has handled."""

import json
import re
from itertools import groupby
from urllib.parse import quote, quote_plus

MASK = "***"
# A library may quote a secret cut short or re-wrapped, so any piece this long counts as the whole.
PIECE_LENGTH = 12
# A shorter value could be part of an ordinary word, so it counts only where it stands alone.
MIN_DISTINCTIVE_LENGTH = 8

_spellings: set[str] = set()


def remember(value: str) -> None:
    """Redact `value` from now on, also as Python, JSON and URLs escape it."""
    # In "Bearer xyz" the credential is the last word, which a service may quote alone.
    for text in {value.strip(), re.sub(r"^[A-Za-z-]+ (?=\S+$)", "", value)} - {""}:
        escaped = (
            repr(text)[1:-1],
            json.dumps(text)[1:-1],
            repr(text.encode(errors="replace"))[2:-1],
        )
        quoted = (escape(text, safe="", errors="replace") for escape in (quote, quote_plus))
        _spellings.update([text, *escaped, *quoted])


def redacted(text: str) -> str:
    """Return `text` with each known secret masked."""
    hidden = {at for spelling in list(_spellings) for at in _positions(spelling, text)}
    if not hidden:
        return text
    runs = groupby(enumerate(text), lambda entry: entry[0] in hidden)
    return "".join(MASK if is_hidden else "".join(c for _, c in run) for is_hidden, run in runs)


def _positions(spelling: str, text: str) -> list[int]:
    """Return the indices of the characters in `text` that belong to a secret's spelling."""
    length = min(len(spelling), PIECE_LENGTH)
    if length < MIN_DISTINCTIVE_LENGTH:
        alone = re.finditer(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", text)
        starts = [match.start() for match in alone]
    else:
        pieces = {spelling[at : at + length] for at in range(len(spelling) - length + 1)}
        starts = [at for at in range(len(text)) if text[at : at + length] in pieces]
    return [at for start in starts for at in range(start, start + length)]
