"""Erases a person's conversations from the server's log and its proposals."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from dragoman.corpus.erasing import Person
from dragoman.files.journal import Entry, Journal

# Servers up to 0.8.0 counted their sessions from 1 at each start, so a number may come again.
MAX_PAUSE = timedelta(minutes=30)


def theirs(journals: Sequence[Journal], person: Person) -> Callable[[Entry], bool]:
    """Make a test for the entries of each session in which any of the files names the person.

    The person takes note of what was said in each session.
    """
    sessions: dict[str, list[tuple[datetime, Entry]]] = defaultdict(list)
    found: set[bytes] = set()
    for entry in (entry for journal in journals for entry in journal.entries()):
        if "session" in (record := entry.record()):
            sessions[str(record["session"])].append((_time(record), entry))
    for conversation in (each for turns in sessions.values() for each in _between_pauses(turns)):
        if is_theirs := any(_names(entry, person) for entry in conversation):
            found.update(entry.raw for entry in conversation)
        records = [entry.record() for entry in conversation]
        person.note((r.get(key) for r in records for key in ("text", "original")), is_theirs)
    return lambda entry: entry.raw in found or _names(entry, person)


def _between_pauses(turns: list[tuple[datetime, Entry]]) -> Iterator[list[Entry]]:
    turns.sort()
    start = 0
    for at, (time, _) in enumerate(turns):
        if at + 1 == len(turns) or turns[at + 1][0] - time > MAX_PAUSE:
            yield [entry for _, entry in turns[start : at + 1]]
            start = at + 1


def _names(entry: Entry, person: Person) -> bool:
    if not (record := entry.record()):
        return person.is_named(entry.raw.decode(errors="replace"))
    return person.is_named(*map(record.get, ("speaker", "text", "translation", "original")))


def _time(record: dict[str, Any]) -> datetime:
    try:
        return datetime.fromisoformat(record["time"]).astimezone(UTC)
    except (KeyError, TypeError, ValueError):
        return datetime.min.replace(tzinfo=UTC)
