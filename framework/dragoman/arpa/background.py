"""The user's own background LM."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dragoman.arpa.binary import read_binary
from dragoman.arpa.parse import is_binary
from dragoman.arpa.read import read_arpa
from dragoman.errors import file_error
from dragoman.interfaces import LM
from dragoman.ngram.text import Vocabulary
from dragoman.progress import tell

MIN_COVERAGE = 0.25  # a share of the tokens


@dataclass
class Background:
    vocabulary: Vocabulary
    lm: LM
    digest: str

    @classmethod
    def read(cls, path: Path, tokens: Iterable[str]) -> Background:
        """Read an ARPA file or a KenLM binary, and check it against the training text's tokens."""
        vocabulary, lm = read_binary(path) if is_binary(path) else read_arpa(path)
        _check_spelling(path, vocabulary, Counter(tokens))
        with path.open("rb") as file:
            return cls(vocabulary, lm, hashlib.file_digest(file, "sha256").hexdigest())


def _check_spelling(path: Path, vocabulary: Vocabulary, tokens: Counter[str]) -> None:
    folded = {word.casefold() for word in vocabulary.ids}
    exact = sum(n for token, n in tokens.items() if token in vocabulary.ids)
    loose = sum(n for token, n in tokens.items() if token.casefold() in folded)
    found = f"it has only {exact / max(tokens.total(), 1):.0%} of the training text's tokens"
    if exact < MIN_COVERAGE * loose:
        raise file_error(
            path,
            None,
            f"{found}, because its words are in another letter case than the tokenizer's. Change "
            "the case of the file's words, or give dialogs in its case to a tokenizer that keeps "
            "case (tokenizer.lowercase=false).",
        )
    if exact < MIN_COVERAGE * tokens.total():
        tell(f"{path}: {found}. Check its language and its tokenisation.")
