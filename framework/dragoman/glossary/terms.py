"""Finds a glossary's terms in a text, puts them into MT's input, and checks its output for them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from propcache.api import cached_property

from dragoman.corpus.validation import normalise_text
from dragoman.data import Term
from dragoman.glossary.matching import find, first_stems, is_acronym, stems_in
from dragoman.glossary.quantities import applies
from dragoman.interfaces import Verifier
from dragoman.languages import Language
from dragoman.languages.scripts import plain
from dragoman.meaning import Difference
from dragoman.stored import Stored
from dragoman.verification import Mismatch
from dragoman.verification.preediting import PLACEHOLDERS, Preedited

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
    term = plain(normalise_text(term))
    return term if is_acronym(term) else term.casefold()


def occurrences(
    text: str, terms: Sequence[Term], lang: str, target: str = "und"
) -> list[Occurrence]:
    """Find the terms that apply, in order. Longer ones win, then exact ones, then later ones."""
    language = Language.of(lang)
    stems = stems_in(text, language) if terms else set()
    own = (t for t in reversed(terms) if t.lang == lang)
    present = (t for t in own if not stems.isdisjoint(first_stems(t.text, language)))
    places = [(span, term) for term in present for span in find(term.text, text, language)]
    places.sort(key=lambda place: (place[0].start - place[0].end, not place[0].is_exact))
    found: list[Occurrence] = []
    taken: set[int] = set()
    for (start, end, _), term in places:
        required = term.translation or term.text
        is_free = taken.isdisjoint(range(start, end))
        if is_free and applies(text, start, end, required, lang, target):
            found.append(Occurrence(start, end, text[start:end], required))
            taken.update(range(start, end))
    return sorted(found)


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
    for start, end, _, required in reversed(found):
        text = text[:start] + placeholders.get(required, required) + text[end:]
    return text


def missing_terms(found: Sequence[Occurrence], translation: str, lang: str) -> list[Mismatch]:
    """List the terms that a translation has less often than its source."""
    said = {each.required: each.said for each in found}
    return [
        Mismatch("glossary", said[required], required)
        for required, times in Counter(each.required for each in found).items()
        if len(list(find(required, translation, Language.of(lang), same_case=True))) < times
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
        found = occurrences(source, self.terms, source_lang, target_lang)
        missing = missing_terms(found, translation, target_lang)
        if missing or not found or not mismatches:
            return missing + mismatches
        edited = masked(source, found)
        for placeholder, required in sorted(edited.masked, key=lambda each: -len(each[1])):
            places = find(required, translation, Language.of(target_lang), same_case=True)
            for start, end, _ in reversed(list(places)):
                translation = translation[:start] + placeholder + translation[end:]
        changed = [m for m in mismatches if m.kind in _QUANTITIES and m.source and m.translation]
        rest = self.verifier.verify(edited.text, translation, source_lang, target_lang)
        # Placeholders mean nothing, so a new doubt about the meaning does not count.
        rest = [m for m in rest if m.kind != "meaning" or m in mismatches]
        # Where the rest fails too, the first reasons are those in the speaker's own words.
        return mismatches if rest else changed

    def differences(self, text: str, wording: str, lang: str) -> list[Difference]:
        return self.verifier.differences(text, wording, lang)
