"""Says in one line how a corpus was read."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from dragoman.data import Dialog

_show: ContextVar[Callable[[str], None] | None] = ContextVar("show", default=None)


@contextmanager
def announcing(show: Callable[[str], None]) -> Iterator[None]:
    """Have `show` called with the first summary in this block, before any long training."""
    token = _show.set(show)
    try:
        yield
    finally:
        _show.reset(token)


def announce(line: str) -> None:
    """Show a run's summary, once: a run may read its corpus again."""
    if show := _show.get():
        _show.set(None)
        show(line)


def summary(items: Sequence[Any], origin: str, counts: Mapping[str, int] | None = None) -> str:
    """Describe the dialogs or utterances that were read. `counts` divide them all up."""
    are_dialogs = isinstance(items[0], Dialog)
    speakers = len(speakers_of(items))
    details = [counted(sum(len(d.turns) for d in items), "turn")] if are_dialogs else []
    details.append(counted(speakers, "speaker") if speakers else "no speakers")
    total = counted(len(items), "dialog" if are_dialogs else "utterance")
    shares = divided(counts or {})
    return f"Read {total} ({', '.join(details)}) from {origin}{': ' * bool(shares)}{shares}."


def divided(counts: Mapping[str, int]) -> str:
    return " + ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts.items())


def speakers_of(items: Sequence[Any]) -> Counter[str]:
    """Count each named speaker's turns, or utterances."""
    return Counter(t.speaker for x in items for t in getattr(x, "turns", [x]) if t.speaker)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
