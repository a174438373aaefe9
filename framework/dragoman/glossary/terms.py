"""Finds a glossary's terms in a text, puts them into MT's input, and checks its output for them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from dragoman.corpus.validation import normalise_text
from dragoman.data import Term
from dragoman.interfaces import Verifier
from dragoman.meaning import Difference
from dragoman.stored import Stored
from dragoman.verification import Mismatch
from dragoman.verification.preediting import PLACEHOLDERS, Preedited

MAX_ACRONYM = 4  # letters; a term in capitals that is no longer matches only in capitals
# A character of a script that puts spaces between words, by its class in Unicode's UAX #14.
_SPACED = r"[\w--[\p{lb=ID}\p{lb=CJ}\p{lb=NS}\p{lb=SA}\p{Hangul}]]"
_SENTENCE_START = r"(?<=(?:^|[.!?:])\W*)"
_CODES = "XR7", "QX4", "ZK9", "VX3", "KR8", "XT6", "ZX5", "QT2"
_QUANTITIES = "number", "unit", "currency"


@dataclass
class Glossary(Stored, tag="glossary"):
    rows: list[list[str | None]]  # the fields of each `Term`

    @classmethod
    def of(cls, terms: Sequence[Term]) -> Glossary:
        return cls([[term.text, term.lang, term.translation] for term in terms])

    @cached_property
    def terms(self) -> list[Term]:
        return [Term(str(text), str(lang), translation) for text, lang, translation in self.rows]


class Occurrence(NamedTuple):
    """A term in a source text, and what its translation must have."""

    start: int
    end: int
    said: str
    required: str


def key_of(term: str) -> str:
    """Reduce a term to what its spellings share. An acronym keeps its case: IT is not it."""
    term = normalise_text(term).replace("’", "'")
    return term if term.isupper() and len(term) <= MAX_ACRONYM else term.casefold()


def occurrences(text: str, terms: Sequence[Term], lang: str) -> list[Occurrence]:
    """Find the terms as whole words, in order. Longer ones win, and then later entries."""
    folded = normalise_text(text).replace("’", "'").casefold()
    present = (t for t in reversed(terms) if t.lang == lang and _folded(t.text) in folded)
    found: list[Occurrence] = []
    for term in sorted(present, key=lambda term: -len(term.text)):
        flags = 0 if key_of(term.text) != _folded(term.text) else regex.IGNORECASE
        for match in regex.finditer(_whole(term.text), text, flags):
            if all(match.end() <= o.start or o.end <= match.start() for o in found):
                found.append(Occurrence(*match.span(), match[0], term.translation or term.text))
    return sorted(found)


@lru_cache(maxsize=1 << 17)
def _folded(term: str) -> str:
    return key_of(term).casefold()


def _whole(term: str) -> str:
    """Make the pattern of a term as whole words."""
    words = (regex.sub("['’]", "['’]", regex.escape(word)) for word in term.split())
    before = f"(?<!{_SPACED})" if regex.match(f"(?V1){_SPACED}", term) else ""
    after = f"(?!{_SPACED})" if regex.search(f"(?V1){_SPACED}$", term) else ""
    return "(?V1)" + before + r"\s+".join(words) + after


def _as_given(term: str) -> str:
    """Make the pattern of a term in a translation. It may have a capital to start a sentence."""
    return f"{_whole(term)}|{_SENTENCE_START}{_whole(term[0].upper() + term[1:])}"


def inlined(text: str, found: Sequence[Occurrence]) -> Preedited:
    """Put each term's translation into the source, for MT to copy (Dinu et al., 2019)."""
    return Preedited(_replaced(text, found, {}))


def masked(
    text: str, found: Sequence[Occurrence], words: Sequence[str] = PLACEHOLDERS
) -> Preedited:
    """Put a placeholder for each term, which MT copies more surely, but cannot inflect around."""
    required = dict.fromkeys(each.required for each in found)
    taken = " ".join([text, *required]).lower()
    free = (word for word in words if word.lower() not in taken)
    placeholders = dict(zip(required, free, strict=False))
    restored = tuple((placeholder, term) for term, placeholder in placeholders.items())
    return Preedited(_replaced(text, found, placeholders), restored)


def coded(text: str, found: Sequence[Occurrence]) -> Preedited:
    """Mask each term by a code, which MT copies even where a name would make no sense."""
    return masked(text, found, _CODES)


def _replaced(text: str, found: Sequence[Occurrence], placeholders: dict[str, str]) -> str:
    for each in reversed(found):
        text = (
            text[: each.start] + placeholders.get(each.required, each.required) + text[each.end :]
        )
    return text


def missing_terms(found: Sequence[Occurrence], translation: str) -> list[Mismatch]:
    """List the terms that a translation has less often than its source."""
    said = {each.required: each.said for each in found}
    return [
        Mismatch("glossary", said[required], required)
        for required, times in Counter(each.required for each in found).items()
        if len(regex.findall(_as_given(required), translation)) < times
    ]


@dataclass
class GlossaryVerifier:
    """Adds the glossary to a verifier, whose word lists it overrules for all but quantities."""

    verifier: Verifier
    terms: Sequence[Term]

    def verify(
        self, source: str, translation: str, source_lang: str, target_lang: str
    ) -> list[Mismatch]:
        mismatches = self.verifier.verify(source, translation, source_lang, target_lang)
        found = occurrences(source, self.terms, source_lang)
        if (missing := missing_terms(found, translation)) or not (found and mismatches):
            return missing + mismatches
        edited = masked(source, found)
        for placeholder, required in sorted(edited.masked, key=lambda each: -len(each[1])):
            translation = regex.sub(_as_given(required), placeholder, translation)
        changed = [m for m in mismatches if m.kind in _QUANTITIES and m.source and m.translation]
        rest = self.verifier.verify(edited.text, translation, source_lang, target_lang)
        # Where the rest fails too, the first reasons are those in the speaker's own words.
        return mismatches if rest else changed

    def differences(self, text: str, wording: str, lang: str) -> list[Difference]:
        return self.verifier.differences(text, wording, lang)
