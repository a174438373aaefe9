"""Runs every comparison of a translation with its source."""

from dragoman.languages import Language
from dragoman.languages.dates import has_numeric_date, with_month_names
from dragoman.verification.adequacy import compare_content
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import compare_drugs
from dragoman.verification.mismatch import Mismatch
from dragoman.verification.names import compare_names, without_titles
from dragoman.verification.numbers import compare_quantities
from dragoman.verification.quality import compare_meaning
from dragoman.verification.similarity import Encoder
from dragoman.verification.terms import compare_terms


def verify(
    source: str,
    translation: str,
    source_lang: str,
    target_lang: str,
    encoder: Encoder | None = None,
) -> list[Mismatch]:
    """Return how a translation departs from its source. An empty list means that it passes.

    Each comparison is made as far as both languages allow, which `checked` tells. With a
    multilingual `encoder` that knows both, what the two texts say is compared too.
    """
    texts = source, translation
    named = [
        with_month_names(text, Language.of(lang))
        for text, lang in zip(texts, (source_lang, target_lang), strict=True)
    ]
    # A date that may be read in two ways can only be compared as it is written.
    source, translation = without_titles(*(texts if any(map(has_numeric_date, named)) else named))
    a, b = analyse(source, source_lang), analyse(translation, target_lang)
    found = [
        m
        for c in (compare_quantities, compare_drugs, compare_terms, compare_content)
        for m in c(a, b)
    ]
    found += compare_names(a, b, encoder)
    if encoder and not found:
        found += compare_meaning(a, b, encoder)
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
