"""Encodes what an utterance says, without its fillers, greetings and forms of address."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.interfaces import Encoder
from dragoman.languages import is_phatic, sentences, split_phatic
from dragoman.stored import Stored


def without_phatic(text: str, lang: str) -> str:
    """Leave a text's phatic parts out, unless it has no other."""
    parts = [part for each in sentences(text, lang) for part in split_phatic(each, lang)]
    kept = [part for part in parts if not is_phatic(part, lang)]
    return " ".join(kept) if 0 < len(kept) < len(parts) else text


@dataclass
class ContentEncoder(Stored, tag="content_encoder"):
    """Wraps an encoder, so that "OK. Any pain?" gets the vector of "Any pain?"."""

    encoder: Encoder
    lang: str

    def encode(self, texts: Sequence[str]) -> Any:
        return self.encoder.encode([without_phatic(text, self.lang) for text in texts])

    def known_share(self, texts: Sequence[str]) -> Floats:
        if not (known_share := getattr(self.encoder, "known_share", None)):
            return np.ones(len(texts))
        return known_share([without_phatic(text, self.lang) for text in texts])
