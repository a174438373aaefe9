"""Keeps a glossary from changing a quantity, a drug or a negation."""

from __future__ import annotations

from functools import lru_cache

import regex

from dragoman.languages.patterns import Strength
from dragoman.languages.scripts import words
from dragoman.verification import Mismatch
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import compare_drugs, drugs, look_alike
from dragoman.verification.numbers import compare_quantities
from dragoman.verification.quantities import quantities
from dragoman.verification.terms import compare_terms

CONTEXT = 2  # words on each side of a term, that may make a quantity or an idiom with it
_WORDS_BEFORE = regex.compile(rf"(?r)(?:[\w'’-]+ ?){{0,{CONTEXT}}}$")
_WORDS_AFTER = regex.compile(rf"(?:[ -]?[\w'’]+){{0,{CONTEXT}}}")


@lru_cache(maxsize=4096)
def contradiction(text: str, translation: str, lang: str, target: str) -> Mismatch | None:
    """Find a slip in a glossary's row: another number, unit or drug, or the opposite.

    A row may rightly leave out a number that has no unit, as "Corona" does for "COVID-19".
    """
    a, b = analyse(text, lang), analyse(translation, target)
    unit = len(a.words) == len(b.words) == 1 and _unit(text, lang)
    if unit and _unit(translation, target) not in (None, unit):
        return Mismatch("unit", text, translation)
    has_amount = any(q.required and q.unit for side in (a, b) for q in quantities(side))
    for found in *compare_quantities(a, b), *compare_terms(a, b):
        is_substitution = bool(found.source and found.translation) and found.kind != "term"
        if not found.doubt and (is_substitution or has_amount or found.kind == "negation"):
            return found
    # A brand may stand for its drug, and looks nothing like it.
    swaps = (m for m in compare_drugs(a, b) if m.source and m.translation)
    return next(
        (m for m in swaps if (drugs(a) and drugs(b)) or look_alike(m.source, m.translation)), None
    )


def applies(text: str, start: int, end: int, translation: str, lang: str, target: str) -> bool:
    """Tell whether the term from `start` to `end` may be given this translation there.

    It may not inside an idiom, nor where it is part of a quantity that the translation would
    change: "units" is a ward's name, but not in "10 units".
    """
    said = text[start:end]
    if contradiction(said, translation, lang, target):
        return False
    before = _WORDS_BEFORE.search(text[max(start - 100, 0) : start])
    after = _WORDS_AFTER.match(text, end, end + 100)
    left, right = (found[0] if found else "" for found in (before, after))
    around, own = analyse(left + said + right, lang), [word.lower() for word in words(said)]
    for idiom in around.of("idioms"):
        inside = [around.tokens[at].lower for at in idiom.at]
        if len(inside) > len(own) and set(own) <= set(inside):
            return False
    has_number = _has_number(said, lang) or _has_number(translation, target)
    if has_number:  # "twenty-two tablets" has not the term "two tablets"
        return not any(_has_number(word, lang) for word in left.split()[-1:] + right.split()[:1])
    is_counted = any(
        q.unit and around.tokens[q.unit.at[-1]].lower in own
        for q in quantities(around)
        if q.required
    )
    return not is_counted or _unit(said, lang) == _unit(translation, target)


def _has_number(text: str, lang: str) -> bool:
    return any(q.required or q.digits for q in quantities(analyse(text, lang)))


def _unit(text: str, lang: str) -> str | None:
    """Give the sense of the unit that a text is after a number, if it is one."""
    unit = quantities(analyse(f"7 {text}", lang))[0].unit
    return unit.sense if unit and unit.strength >= Strength.OPTIONAL else None
