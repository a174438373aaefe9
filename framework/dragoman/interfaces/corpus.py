"""Protocols for reading a corpus and splitting its text."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

from dragoman.data import Dialog, Utterance


class Tokenizer(Protocol):
    """Splits text into tokens without white space. A model keeps it, so it must be `Stored`."""

    def __call__(self, text: str) -> list[str]: ...


def tokenizer_for(tokenizer: Tokenizer, lang: str) -> Tokenizer:
    """Give the tokenizer for one language's text, by its optional method `for_language`."""
    for_language = getattr(tokenizer, "for_language", None)
    return for_language(lang) if callable(for_language) else tokenizer


class Reader(Protocol):
    """Reads one file format. It may have just one of the two methods.

    It is chosen by `suffixes` (without `.gz`) unless the config names a reader. With a static
    method `recognises(path)`, it is also chosen for any file or folder of which that is true. Of
    any other folder, it is given each file that has one of its suffixes. An optional
    `languages_of(path)` gives the languages of a file's text and of its translations, with None
    for one that the file does not state.
    """

    suffixes: ClassVar[tuple[str, ...]]

    def dialogs(self, path: Path) -> list[Dialog]: ...

    def utterances(self, path: Path) -> list[Utterance]: ...


@runtime_checkable
class NamedCorpus(Protocol):
    """A reader that also knows a public corpus's files, which makes it a `corpus=` option."""

    def parts(self, root: Path | None) -> dict[str, list[Any]]:
        """Read the items of "train", "dev" and "test" from `root`, or else download them."""
