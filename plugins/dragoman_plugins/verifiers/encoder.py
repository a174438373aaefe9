"""The multilingual sentence encoder with which the translation check compares meanings."""

from __future__ import annotations

import textwrap
from functools import lru_cache
from time import monotonic

import numpy as np

from dragoman.arrays import unit_rows
from dragoman.errors import DragomanError
from dragoman.hub import pinned
from dragoman.languages import language_of
from dragoman.progress import tell
from dragoman.verification import Encoding
from dragoman_plugins.featurizers.embedding_model import (
    MULTILINGUAL_LANGUAGES,
    SentenceModel,
    is_installed,
    load,
)

PIECE = 400  # characters at a time: it was trained on up to 128 tokens
RETRY_SECONDS = 300  # after a failure, or every turn would wait for the network

_failed_at: dict[str, float] = {}


class TokenEncoder:
    """Gives a text's mean-pooled vector, and each of its tokens' vectors."""

    def __init__(self, model: SentenceModel) -> None:
        self._model = model
        # A source is compared with several hypotheses, and a corpus's pair in both directions.
        self.encode = lru_cache(maxsize=512)(self._encode)

    def _encode(self, text: str) -> Encoding:
        pooled, tokens, spans, start = [], [], [], 0
        width = -(-len(text) // -(-len(text) // PIECE)) + 20 if text else 1  # of equal pieces
        for piece in textwrap.wrap(text, width, drop_whitespace=False) or [""]:
            last, middle, own = self._model.states(piece)
            is_text = own[:, 1] > own[:, 0]
            pooled.append(last.sum(axis=0))
            tokens.append(middle[is_text])
            spans.append(own[is_text] + start)
            start += len(piece)
        [sentence] = unit_rows(np.sum(pooled, axis=0, keepdims=True))
        return Encoding(sentence, unit_rows(np.concatenate(tokens)), np.concatenate(spans))


def encoder_for(model: str, *languages: str) -> TokenEncoder | None:
    """Load the encoder; None if it lacks a language, or the extras or the network lack it."""
    if not (MULTILINGUAL_LANGUAGES.issuperset(map(language_of, languages)) and is_installed()):
        return None
    if monotonic() < _failed_at.get(model, -np.inf) + RETRY_SECONDS:
        return None
    try:
        return _loaded(model)
    except DragomanError as error:
        _failed_at[model] = monotonic()
        tell(f"For now, the check does not compare what a translation says. {error}")
        return None


@lru_cache(maxsize=4)
def _loaded(model: str) -> TokenEncoder:
    return TokenEncoder(load(pinned(model)))
