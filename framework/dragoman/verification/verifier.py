"""Runs every comparison of a translation with its source."""

from dragoman.languages import language_of
from dragoman.verification.adequacy import compare_content
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import compare_drugs
from dragoman.verification.mismatch import Mismatch
from dragoman.verification.names import compare_names, without_titles
from dragoman.verification.quantities import compare_quantities
from dragoman.verification.terms import compare_terms

_COMPARISONS = compare_quantities, compare_drugs, compare_names, compare_terms, compare_content


def verify(source: str, translation: str, source_lang: str, target_lang: str) -> list[Mismatch]:
    """Return how a translation departs from its source. An empty list means that it passes.

    With word lists for both languages, whatever is listed needs a counterpart. Otherwise only a
    contradiction counts, such as another digit, symbol or unit.
    """
    source, translation = without_titles(source, translation)
    a, b = analyse(source, language_of(source_lang)), analyse(translation, language_of(target_lang))
    strict = a.lists.has_lists and b.lists.has_lists
    return list(dict.fromkeys(m for compare in _COMPARISONS for m in compare(a, b, strict)))
