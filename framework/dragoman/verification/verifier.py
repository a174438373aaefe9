"""Runs every comparison of a translation with its source."""

import math

from dragoman.languages import Language
from dragoman.languages.dates import has_numeric_date, with_month_names
from dragoman.verification.adequacy import compare_content
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import compare_drugs
from dragoman.verification.mismatch import Mismatch
from dragoman.verification.names import compare_names, without_titles
from dragoman.verification.numbers import compare_quantities
from dragoman.verification.quality import MAX_RISK, risk
from dragoman.verification.similarity import Encoder
from dragoman.verification.terms import compare_terms


def verify(
    source: str,
    translation: str,
    source_lang: str,
    target_lang: str,
    encoder: Encoder | None = None,
    max_risk: float = MAX_RISK,
) -> list[Mismatch]:
    """Return how a translation departs from its source. An empty list means that it passes.

    Each comparison is made as far as both languages allow, which `checked` tells. With a
    multilingual `encoder` that knows both, what the two texts say is compared too: it is in
    doubt if their `quality.risk` is above `max_risk`.
    """
    texts = source, translation
    named = (
        with_month_names(source, Language.of(source_lang)),
        with_month_names(translation, Language.of(target_lang)),
    )
    # A date that may be read in two ways can only be compared as it is written.
    source, translation = without_titles(*(texts if any(map(has_numeric_date, named)) else named))
    a, b = analyse(source, source_lang), analyse(translation, target_lang)
    found = [*compare_quantities(a, b), *compare_drugs(a, b), *compare_terms(a, b)]
    found += [*compare_content(a, b), *compare_names(a, b, encoder)]
    if encoder and not found and max_risk < math.inf and risk(a, b, encoder) > max_risk:
        return [Mismatch("meaning", doubt=True)]
    return list(dict.fromkeys(found))


def checked(source_lang: str, target_lang: str, has_encoder: bool = False) -> list[str]:
    """List the kinds of difference that `verify` can find between two languages."""
    pair = Language.of(source_lang), Language.of(target_lang)
    both = {
        "digits": True,
        "number": all(each.numbers.are_known for each in pair),
        "unit": all(each.lists("unit", "mg") for each in pair),
        "currency": all(each.locale for each in pair),
        "comparison": all(each.lists("comparison") for each in pair),
        "name": all(each.has_capitals and each.has_dictionary for each in pair),
        "negation": all(each.lists("negation", "not") for each in pair),
        "opposite": all(each.lists("opposite") for each in pair),
        "term": all(each.lists("term") for each in pair),
        "person": all(each.lists("person") for each in pair),
        "length": True,
        "language": bool(pair[1].script),
        "meaning": has_encoder,
    }
    return [kind for kind, is_compared in both.items() if is_compared]
