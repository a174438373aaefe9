"""N-best lists that the user's own MT system has written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dragoman.corpus import normalise_text, read_nbest
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.files import read_lines
from dragoman_plugins.translators.ranking import best


@dataclass
class NbestFile:
    """Lists from a file in Moses format: id ||| text ||| features ||| score."""

    cacheable: ClassVar[bool] = False  # the answers depend on `align`, and are on disk already

    path: str | None = None  # of the file of lists
    # A text file with the sentence of id 0 on its first line, and so on.
    # Without it, ids count the training file's utterances from 0.
    source: str | None = None

    def __post_init__(self) -> None:
        self._lists: dict[str, list[Hypothesis]] | None = None

    def align(self, texts: Sequence[str]) -> None:
        """Take all the training file's texts, in order, as what the ids count."""
        if not self.source:
            self._lists = self._read(texts, "the training file")

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        """Look up each text's list, which is empty if the file does not cover the text."""
        if self._lists is None:
            if not self.source:  # in a session, after training: there is nothing to look up
                return [[] for _ in texts]
            sentences = [line for _, line in read_lines(Path(self.source).expanduser())]
            self._lists = self._read(sentences, self.source)
        return [best(self._lists.get(normalise_text(text), []), n) for text in texts]

    def _read(self, sentences: Sequence[str], origin: str) -> dict[str, list[Hypothesis]]:
        if not self.path:
            raise DragomanError("Set translator.path to a file of n-best lists in Moses format.")
        path = Path(self.path).expanduser()
        lists: dict[str, list[Hypothesis]] = defaultdict(list)
        for at, found in read_nbest(path, len(sentences), origin).items():
            lists[normalise_text(sentences[at])] += found
        return lists
