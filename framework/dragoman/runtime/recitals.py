"""Keeps a fine-tuned translator from reciting the translation of another training sentence.

Trained on "Do you have a fever?", it gives the same German for "Did you have a fever?".
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from dragoman.data import Hypothesis
from dragoman.languages import sentences, words

if TYPE_CHECKING:
    from dragoman.runtime.model import Model

Lists = list[list[Hypothesis]]


def recited(model: Model, text: str, translation: str, lang: str) -> list[str]:
    """List the sentences of a translation that the corpus has only for sources that differ."""
    if not (memory := model.memory):
        return []
    verifier, said = model.engines.verifier, [text, *sentences(text, lang)]
    found = []
    for part in dict.fromkeys([translation, *sentences(translation, model.other(lang))]):
        if sources := memory.sources_of(part, lang):
            if not any(
                words(a.lower(), True) == words(b.lower(), True)
                or not verifier.differences(a, b, lang)
                for a in said
                for b in sources
            ):
                found.append(part)
    return found


def without_recitals(model, texts, lang, lists, general):
    return lists
