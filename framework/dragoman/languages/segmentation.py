"""Splits text into sentences."""

import regex
from sentencex import segment

from dragoman.languages.tags import language_of

# They end a sentence in any language, also where the text's own is not known.
_AFTER_FINAL_MARK = regex.compile(r"(?<=[।॥؟۔።։][^\w\s]*+\s*+)(?=\w)")


def sentences(text: str, lang: str) -> list[str]:
    """Split a text into sentences by sentencex's rules for the language, and trim them."""
    text = text.encode(errors="replace").decode()  # JSON input can hold lone surrogates
    parts = (part for s in segment(language_of(lang), text) for part in _AFTER_FINAL_MARK.split(s))
    return [sentence for part in parts if (sentence := part.strip())]
