"""N-best lists from a pretrained neural model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice, product
from threading import Lock
from typing import Any

from dragoman import hub
from dragoman.data import Hypothesis
from dragoman.languages import sentences
from dragoman_plugins.translators.ranking import best
from dragoman_plugins.translators.seq2seq import Seq2Seq

# These models learn from single sentences. Given two they may drop one, and they leave out parts
# of a long one well before they run out of positions. The limits are in subword tokens.
_MAX_SENTENCE, _MAX_TEXT = 128, 1024
_LOADING = Lock()


@dataclass
class Neural:
    """Beam search with a T5 or Marian (Opus-MT) model, in CTranslate2."""

    model: str = "google-t5/t5-small"  # a name on huggingface.co, or a folder

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model must be a name on huggingface.co, or a folder")
        self._loaded: Seq2Seq | None = None

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of the model is always loaded."""
        return {} if (name := hub.pinned(self.model)) == self.model else {"model": name}

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        """Translate each text whole, or give it []. Scores are total log probabilities."""
        with _LOADING:
            model = self._loaded = self._loaded or Seq2Seq(self.model)
        prefix = model.prefix(source, target)
        parts = [_sentence_tokens(model, text, source) for text in texts]
        found = iter(model.search([prefix + part for text in parts for part in text], n))
        return [_concatenated(list(islice(found, len(text))), n) for text in parts]


def _sentence_tokens(model: Seq2Seq, text: str, lang: str) -> list[list[str]]:
    """Tokenize each sentence; return [] if the text cannot be translated whole."""
    worded = (part for part in sentences(text, lang) if any(map(str.isalnum, part)))
    parts = list(map(model.tokenize, worded))
    fits = all(len(tokens) <= _MAX_SENTENCE and model.covers(tokens) for tokens in parts)
    return parts if fits and sum(map(len, parts)) <= _MAX_TEXT else []


def _concatenated(lists: list[list[Hypothesis]], n: int) -> list[Hypothesis]:
    """Return the n best ways to take one hypothesis from each sentence's list."""

    def extend(heads: list[Hypothesis], tails: list[Hypothesis]) -> list[Hypothesis]:
        pairs = product(heads, tails)
        return best((Hypothesis(f"{a.text} {b.text}", a.score + b.score) for a, b in pairs), n)

    return reduce(extend, lists) if lists else []
