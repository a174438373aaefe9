"""Decides when to recognise a turn again with hints, and whether to believe the result.

Hints correct the domain's words, and cause errors in other speech. So the first pass has none.
"""

from __future__ import annotations

from collections.abc import Sequence

from rapidfuzz import fuzz

from dragoman.data import Hypothesis
from dragoman.interfaces import Fusion
from dragoman.languages import Language
from dragoman.languages.numerals import is_number
from dragoman.speech.critical_words import critical_senses
from dragoman.speech.itn.questions import with_mark_of
from dragoman.speech.out_of_domain import domain_odds

MIN_LIKENESS = 50  # percent, between the passes; with less, the second has read its prompt out


def needs_hints(first: Sequence[Hypothesis], fusion: Fusion, lang: str, prior: float) -> bool:
    """Tell whether a list seems to be of the domain, though its best has an OOV word."""
    has_oov = bool(first) and _oov_letters(first[0].text, fusion, lang) > 0
    return has_oov and domain_odds(first, fusion) + prior > 0


def better_list(
    first: list[Hypothesis], hinted: list[Hypothesis], fusion: Fusion, lang: str
) -> list[Hypothesis]:
    """Take the hinted list if its best has less that is OOV, and keeps the first's critical words.

    It may add one, or replace a medical term. The first pass's best then follows it with the same
    score. That makes it a rival, so that the speaker is asked.
    """
    if not hinted:
        return first
    old, new = first[0].text, hinted[0].text
    if fuzz.ratio(old.lower(), new.lower()) < MIN_LIKENESS:
        return first
    if _oov_letters(new, fusion, lang) >= _oov_letters(old, fusion, lang):
        return first
    before, after = critical_senses(old, lang), critical_senses(new, lang)
    remaining, terms = iter(after), Language.of(lang).file.get("term", {})
    if not all(sense in terms or sense in remaining for sense in before):
        return first
    hinted = [Hypothesis(with_mark_of(old, h.text), h.score) for h in hinted]
    if before == after:
        return hinted
    return [hinted[0], Hypothesis(old, hinted[0].score), *(h for h in hinted[1:] if h.text != old)]


def _oov_letters(text: str, fusion: Fusion, lang: str) -> int:
    """Count the letters of OOV words. A number is never one, since hints have no numbers."""
    tokens, language = fusion.tokenizer(text), Language.of(lang)
    unknown = fusion.scorer.unknown(tokens)
    return sum(len(each) for each in tokens if each in unknown and not is_number(each, language))
