"""Finds the turns under headings of a name and a time, as Otter and Teams write them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dragoman_plugins.readers.common.exports import (
    MAX_HEADING,
    Headings,
    Message,
    under_headings,
    without_notices,
)
from dragoman_plugins.readers.common.speakers import is_prose

_HEADING = re.compile(
    r"(?:(?P<name>.*?\S)(?: [-–|·])?(?P<gap>\s+))?(?P<time>(?:\d{1,2}:)?\d{1,3}:[0-5]\d)"
)
_NO_NAME = re.compile(r"\d:\d\d|: |[:?•]$|^\[.*\]$")  # a title's date, a script's line, or Zoom's
_SCRIPT = re.compile(r"[^:]{1,40}: ")


def timed_headings(lines: Sequence[str]) -> Headings:
    """Find the headings, by their index. A sentence that ends in a time of day is none."""
    matches = (len(line) <= MAX_HEADING and _HEADING.fullmatch(line) for line in lines)
    found = {n: m for n, m in enumerate(matches) if m and not _NO_NAME.search(m["name"] or "")}
    opens = {n: not n or not lines[n - 1] for n in found}
    # The tools write a wide gap. Copying may close it, and may drop the blank lines too.
    if any(map(_is_wide, found.values())):
        headings = {n: m for n, m in found.items() if _is_wide(m) or (opens[n] and not m["name"])}
    elif sum(opens.values()) > 1:
        headings = {n: match for n, match in found.items() if opens[n]}
    else:
        named = {n: m for n, m in found.items() if m["name"] and not is_prose(m["name"])}
        headings = {n: match for n, match in named.items() if n - 1 not in named}
    # A title may end in the time of day, which is later than the first turn's.
    starts = list(headings)
    if len(starts) > 1 and _seconds(headings[starts[0]]) > _seconds(headings[starts[1]]):
        del headings[starts[0]]
    return headings


def under_timed_headings(lines: Sequence[str]) -> list[Message]:
    headings = timed_headings(lines)
    last = max(headings, default=0)
    return [
        Message(n, headings[n]["name"], " ".join(without_notices(body, n == last)))
        for n, body in under_headings(lines, headings)
    ]


def are_turns(lines: Sequence[str], messages: Sequence[Message]) -> bool:
    """Whether the headings start turns, and are not alarms in a list or hours in a script.

    Their times rise, most have words below, and they are either frequent or widely spaced.
    """
    headings, filled = timed_headings(lines).values(), sum(map(bool, lines))
    times = [_seconds(match) for match in headings]
    is_marked = any(map(_is_wide, headings)) or 1 < len(times) >= filled / 5
    is_script = 2 * sum(bool(_SCRIPT.match(line)) for line in lines) > filled
    worded = sum(bool(message.text) for message in messages)
    falls = sum(a > b for a, b in pairwise(times))
    return is_marked and not is_script and 10 * falls <= len(times) < 2 * worded


def _is_wide(heading: re.Match[str]) -> bool:
    return heading["gap"] not in (None, " ")


def _seconds(heading: re.Match[str]) -> int:
    return sum(int(part) * 60**n for n, part in enumerate(reversed(heading["time"].split(":"))))
