"""The errors that the translation check reports."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

Kind = Literal[
    "number",
    "unit",
    "currency",
    "comparison",
    "name",
    "negation",
    "opposite",
    "term",
    "person",
    "order",
    "question",
    "invented",
    "cut",
    "untranslated",
    "language",
    "meaning",
    "glossary",
]
_SENTENCE_LEVEL = {
    "question": "it turns a question into a statement",
    "invented": "it says something that was not said",
    "cut": "it leaves out part of what was said",
    "language": "it is in another language",
    "meaning": "it seems to say something else",
}


@dataclass(frozen=True)
class Mismatch:
    """One way in which a translation departs from its source, and the words of each concerned.

    It is a contradiction, or else a `doubt`, which the speaker may overrule.
    """

    kind: Kind
    source: str = ""
    translation: str = ""
    doubt: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        if self.kind in _SENTENCE_LEVEL:
            return _SENTENCE_LEVEL[self.kind]
        if self.kind == "untranslated":
            return f"it leaves '{self.source}' untranslated"
        if self.kind == "glossary":
            return f"it lacks the glossary's '{self.translation}' for '{self.source}'"
        if self.kind == "order":
            return f"it separates or swaps '{self.source}'"
        if self.source and self.translation:
            return f"it has '{self.translation}' for '{self.source}' ({self.kind})"
        if self.source:
            return f"it lacks '{self.source}' ({self.kind})"
        return f"it adds '{self.translation}' ({self.kind})"


def paired(kind: Kind, missing: list[str], added: list[str]) -> Iterator[Mismatch]:
    """Pair missing words with added ones, as contradictions. A word left over is a doubt."""
    pairs = zip_longest(missing, added, fillvalue="")
    return (Mismatch(kind, a, b, doubt=not (a and b)) for a, b in pairs)


def substituted(kind: Kind, missing: list[str], added: list[str]) -> Iterator[Mismatch]:
    """Pair missing words with added ones, and pass over any that are left."""
    return (Mismatch(kind, a, b) for a, b in zip(missing, added, strict=False))


def as_for_a_person(mismatches: Iterable[Mismatch]) -> list[Mismatch]:
    """Leave out the encoder's doubt, which is about MT: people translate idioms freely."""
    return [each for each in mismatches if not (each.kind == "meaning" and each.doubt)]


def explain(mismatches: Iterable[Mismatch]) -> str:
    """Return a sentence that says why a translation was refused."""
    return f"The translation was refused: {'; '.join(map(str, mismatches))}."
