"""Stored translations that a speaker may choose in place of their own words."""

from __future__ import annotations

from dataclasses import dataclass

from dragoman.concepts.inventory import Concept
from dragoman.meaning import Difference, differences

MAX_SUGGESTIONS = 4


@dataclass(frozen=True)
class Suggestion:
    """A concept near what was said. It may mean something else, so only its speaker may take it."""

    concept: int
    source: str  # the concept's sentence, in the speaker's language
    text: str  # its translation
    approved: bool  # whether a person reviewed the translation
    differences: list[Difference]  # between what was said and `source`


def suggest(said: str, number: int, concept: Concept, lang: str) -> Suggestion:
    """A concept that serves, as a suggestion for what was said in `lang`."""
    found = differences(said, concept.wording, lang)
    return Suggestion(number, concept.wording, concept.canonical or "", concept.approved, found)
