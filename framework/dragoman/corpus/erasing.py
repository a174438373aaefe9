"""Leaves a person who is being erased out of the corpus that a run reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import regex

from dragoman.corpus.validation import normalise_text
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
        self._said: set[str] = set()
        self._said_by_others: set[str] = set()

    @property
    def sentences(self) -> set[str]:
        """The texts that only their conversations have, of those that `note` has been given."""
        return self._said - self._said_by_others

    def note(self, texts: Iterable[object], is_theirs: bool) -> None:
        """Record a conversation's texts, to know theirs where they stand alone, as in a sheet."""
        said = self._said if is_theirs else self._said_by_others
        said.update(normalise_text(str(text)) for text in texts if text)

    def alone_said(self, text: str | None) -> bool:
        text = normalise_text(text or "")
        return text in self._said and text not in self._said_by_others

    def is_named(self, *texts: object) -> bool:
        return any(self._pattern.search(_comparable(str(text))) for text in texts if text)

    def is_in(self, item: Dialog | Turn | Utterance) -> bool:
        if isinstance(item, Dialog):
            return self.is_named(item.id) or any(map(self.is_in, item.turns))
        if isinstance(item, Utterance) and (
            self.is_named(item.dialog) or self.alone_said(item.text)
        ):
            return True
        return self.is_named(item.text, item.translation, item.speaker)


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


def is_erased(*texts: str | None) -> bool:
    """Tell whether a text names the person who is being erased, if any, or is theirs alone."""
    person = _person.get()
    return bool(person and (person.is_named(*texts) or any(map(person.alone_said, texts))))
