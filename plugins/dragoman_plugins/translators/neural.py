"""N-best lists from a pretrained neural model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice, product
from threading import Lock

from dragoman.data import Hypothesis
from dragoman.sentences import sentences
from dragoman_plugins.translators.ranking import best
from dragoman_plugins.translators.seq2seq import Seq2Seq

# These models learn from single sentences. Given two they may drop one, and they leave out parts
# of a long one well before they run out of positions. The limits are in subword pieces.
_LONGEST_SENTENCE, _LONGEST_TEXT = 128, 1024
_LOADING = Lock()


@dataclass
class Neural:
    """Beam search with a T5 or Marian (Opus-MT) model, in CTranslate2."""

    model: str = "google-t5/t5-small"  # a name on huggingface.co, or a folder

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model must be a name on huggingface.co, or a folder")
        self._loaded: Seq2Seq | None = None

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        """Scores are total log probabilities. A text is translated whole, or gets an empty list."""
        with _LOADING:
            model = self._loaded = self._loaded or Seq2Seq(self.model)
        prefix = model.prefix(source, target)
        parts = [_parts(model, text, source) for text in texts]
        found = iter(model.search([prefix + part for text in parts for part in text], n))
        return [_joined(list(islice(found, len(text))), n) for text in parts]


def _parts(model: Seq2Seq, text: str, lang: str) -> list[list[str]]:
    """The pieces of each sentence; none, if the text cannot be translated whole."""
    worded = (part for part in sentences(text, lang) if any(map(str.isalnum, part)))
    parts = list(map(model.pieces, worded))
    fits = all(len(pieces) <= _LONGEST_SENTENCE and model.reads(pieces) for pieces in parts)
    return parts if fits and sum(map(len, parts)) <= _LONGEST_TEXT else []


def _joined(lists: list[list[Hypothesis]], n: int) -> list[Hypothesis]:
    """The n best ways to take one hypothesis from each sentence's list."""

    def extend(heads: list[Hypothesis], tails: list[Hypothesis]) -> list[Hypothesis]:
        pairs = product(heads, tails)
        return best((Hypothesis(f"{a.text} {b.text}", a.score + b.score) for a, b in pairs), n)

    return reduce(extend, lists) if lists else []
