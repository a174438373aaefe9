"""Leaves a person who is being erased out of the corpus that a run reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import regex

from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.languages.scripts import UNSPACED, folded, normalised, words

Item = TypeVar("Item", Dialog, Turn, Utterance)

# What must not go on before or after a name. Arabic and Korean attach their particles to one.
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}--\p{{Hangul}}]"
_PARTICLES = "[وفبلك]?"

_person: ContextVar[Person | None] = ContextVar("person", default=None)


class Person:
    """Someone who is known by names: in full or in part, a number, an address or a dialog's id."""

    def __init__(self, names: Sequence[str]) -> None:
        parts = [words(_comparable(name), numbers=True) for name in names]
        if not (parts and all(parts)):
            raise DragomanError("A name must have a letter or a digit.")
        # A number may be grouped in any way, and a name may end in a possessive s.
        spelled = (r"[\W_]*".join(c for w in each for c in _pieces(w)) for each in parts)
        self._pattern = regex.compile(
            rf"(?<!{_LETTER}){_PARTICLES}(?:{'|'.join(spelled)})s?(?!{_LETTER})", regex.VERSION1
        )
        self.sentences: set[str] = set()  # that only their dialogs have

    def is_named(self, *texts: object) -> bool:
        return any(self._pattern.search(_comparable(str(text))) for text in texts if text)

    def is_in(self, item: Dialog | Turn | Utterance) -> bool:
        if isinstance(item, Dialog):
            return self.is_named(item.id) or any(map(self.is_in, item.turns))
        dialog = item.dialog if isinstance(item, Utterance) else None
        is_named = self.is_named(item.text, item.translation, item.speaker, dialog)
        return is_named or item.text in self.sentences

    def find_dialogs(self, dialogs: Sequence[Dialog]) -> list[Dialog]:
        """List their dialogs, and note what only those say, for a corpus that is read by rows."""
        texts: dict[bool, set[str]] = {True: set(), False: set()}
        marks = [self.is_in(dialog) for dialog in dialogs]
        for dialog, is_theirs in zip(dialogs, marks, strict=True):
            texts[is_theirs].update(turn.text for turn in dialog.turns)
        self.sentences |= texts[True] - texts[False]
        return [dialog for dialog, is_theirs in zip(dialogs, marks, strict=True) if is_theirs]


def _comparable(text: str) -> str:
    return folded(normalised(text)).casefold()


def _pieces(word: str) -> list[str]:
    return list(word) if word.isdigit() else [regex.escape(word)]


@contextmanager
def erasing(person: Person) -> Iterator[None]:
    """Have the runs in this block do without a person."""
    token = _person.set(person)
    try:
        yield
    finally:
        _person.reset(token)


def without_erased(items: Iterable[Item]) -> list[Item]:
    person = _person.get()
    return [item for item in items if not (person and person.is_in(item))]


def names_erased(*texts: str | None) -> bool:
    """Tell whether one of the texts names the person who is being erased, if anyone is."""
    return bool((person := _person.get()) and person.is_named(*texts))
