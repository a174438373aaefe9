"""Finds speaker roles, such as agent and customer, whatever a corpus calls the speakers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Dialog
from dragoman.interfaces import Speaker
from dragoman.stored import Stored

MIN_ROLE_DIALOGS = 0.2  # a name in this share of the dialogs is a role
MIN_ROLE_TURNS = 0.01  # of the turns, for a role to be kept
MAX_ROLES = 12


@dataclass
class Roles(Stored, tag="roles"):
    """The roles of a corpus, and how they follow one another.

    A role is a name that recurs; else who came in first, second or later; else, for a turn with no
    speaker, whether it is odd or even. Anyone else's is guessed from the turn before.
    """

    keys: list[str]
    transitions: Floats  # [roles + 1, roles]; the last row is for the opening turn
    shares: Floats  # [roles], of all turns

    @classmethod
    def fit(cls, dialogs: Sequence[Dialog]) -> Roles:
        names = Counter(name for d in dialogs for name in {_plain(t.speaker) for t in d.turns})
        least = max(2, MIN_ROLE_DIALOGS * len(dialogs))
        recurring = [f"name {name}" for name, n in names.items() if name and n >= least]
        sequences = [list(_keys(dialog, recurring)) for dialog in dialogs]
        turns = Counter(key for sequence in sequences for key in sequence)
        least = min(MIN_ROLE_TURNS * turns.total(), max(turns.values()))
        keys = sorted(key for key, n in turns.most_common(MAX_ROLES) if n >= least)
        pairs = Counter(pair for s in sequences for pair in zip([None, *s], s, strict=False))
        counts = np.array([[pairs[a, b] + 0.01 for b in keys] for a in [*keys, None]])
        return cls(keys, counts / counts.sum(axis=1, keepdims=True), counts.sum(0) / counts.sum())

    def of(self, dialog: Dialog) -> Iterator[int]:
        """Yield each turn's role, or −1."""
        return (
            self.keys.index(key) if key in self.keys else -1 for key in _keys(dialog, self.keys)
        )


@dataclass(frozen=True)
class SpeakerHistory:
    """Who has spoken in one dialog so far."""

    first_two: tuple[str, ...] = ()
    turns: int = 0
    last: Floats | None = None

    def speaker(self, name: str | None, roles: Roles) -> Speaker:
        name = _plain(name)
        if (key := _key(name, self.first_two, self.turns, roles.keys)) in roles.keys:
            return Speaker(name, np.eye(len(roles.keys))[roles.keys.index(key)])
        guess = roles.transitions[-1] if self.last is None else self.last @ roles.transitions[:-1]
        return Speaker(name, guess)

    def after(self, speaker: Speaker) -> SpeakerHistory:
        first_two = _joined(self.first_two, speaker.name)
        return replace(self, first_two=first_two, turns=self.turns + 1, last=speaker.roles)


def _plain(name: str | None) -> str | None:
    return (name or "").strip().casefold() or None


def _joined(first_two: tuple[str, ...], name: str | None) -> tuple[str, ...]:
    return (*first_two, name)[:2] if name and name not in first_two else first_two


def _key(name: str | None, first_two: tuple[str, ...], turn: int, known: list[str]) -> str:
    if name is None:
        return f"turn {turn % 2}"
    if (key := f"name {name}") in known:
        return key
    return f"arrival {first_two.index(name) if name in first_two else len(first_two)}"


def _keys(dialog: Dialog, known: list[str]) -> Iterator[str]:
    first_two: tuple[str, ...] = ()
    for position, turn in enumerate(dialog.turns):
        name = _plain(turn.speaker)
        yield _key(name, first_two, position, known)
        first_two = _joined(first_two, name)
