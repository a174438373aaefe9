"""Tells by a sentence encoder whether a word of a translation translates a word of its source.

A word's support is the mean cosine of its tokens with their nearest in the source, which is
BERTScore's recall (Zhang et al., 2020). Any name has some support from another name, or from
"madam". So the support must exceed the word's cosine with a typical name, by a margin.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, cast

import numpy as np

from dragoman.arrays import Floats
from dragoman.privacy.rare_words import Word
from dragoman.verification import Encoder

# Chosen on the dev turns of WMT24's chats and TICO-19, and the demo, with names put into them.
MIN_MARGIN, MIN_MARGIN_OF_PROPER_NOUN = 0.15, 0.4
NAME_COSINE = 0.35  # from which a word may be a name
# Model-written. The encoder places a name by its use in a sentence, and a little by its script.
_NAMES = [
    "Mrs [Miller] and Mr [Haddad] met [Peter], [Maria] and [Chen] at [Oakfield] [Road] in "
    "[Linton]. Thank you, [Olga]. Hello, Dr [Stone].",
    "Frau [Weber] und Herr [Aydin] treffen [Lukas] am [Lindenweg] in [Altdorf]. Danke, [Sabine]. "
    "Guten Tag, Herr [Vogel].",
    "thanks [moreno], bye [julia]. hello mr [brandt], is [tom] there",
    "السيد [منصور] والسيدة [ليلى] قابلا [يوسف]. شكرا يا [سمير]. مرحبا، [هدى].",
    "Госпожа [Петрова] встретила [Андрея]. Спасибо, [Ольга]. Здравствуйте, господин [Соколов].",
    "[张]先生和[陈丽]见了[刘洋]。谢谢你，[赵敏]。",
]


def is_aligned(encoder: Encoder, word: Word, translation: str, source: str) -> bool:
    """Tell whether a word of a translation is nearer to a word of the source than to a name."""
    tokens = _tokens(encoder, translation, word.start, word.end)
    if not len(tokens):
        return False
    support = (tokens @ encoder.encode(source).tokens.T).max(axis=1, initial=0).mean()
    margin = MIN_MARGIN_OF_PROPER_NOUN if word.is_proper_noun else MIN_MARGIN
    return bool(support - _name_cosine(encoder, tokens) > margin)


def is_like_a_name(encoder: Encoder, word: Word, text: str) -> bool:
    return _name_cosine(encoder, _tokens(encoder, text, word.start, word.end)) >= NAME_COSINE


def _name_cosine(encoder: Encoder, tokens: Floats) -> float:
    return float((_typical_names(cast(Hashable, encoder)) @ _direction(tokens)).max())


@lru_cache(maxsize=4)
def _typical_names(encoder: Any) -> Floats:
    """Give the mean direction of the names in each of the sample texts: [texts, d]."""
    found = []
    for marked in _NAMES:
        text = re.sub(r"[][]", "", marked)
        spans = ((text.index(name), len(name)) for name in re.findall(r"\[(\w+)\]", marked))
        tokens = [_tokens(encoder, text, start, start + length) for start, length in spans]
        found.append(_direction(np.concatenate(tokens)))
    return np.array(found)


def _tokens(encoder: Encoder, text: str, start: int, end: int) -> Floats:
    encoded = encoder.encode(text)
    return encoded.tokens[(encoded.spans[:, 1] > start) & (encoded.spans[:, 0] < end)]


def _direction(vectors: Floats) -> Floats:
    total = vectors.sum(axis=0)
    return total / max(np.linalg.norm(total), 1e-12)
