"""Finds the words of a transcript that must not be changed lightly: they would change a dose."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from dragoman.data import Hypothesis
from dragoman.languages import Language
from dragoman.languages.numerals import is_number, with_digits
from dragoman.languages.patterns import Strength
from dragoman.languages.scripts import normalised, plain
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import drugs

MAX_GAP = 1.5  # nats behind the recogniser's best, within which a hypothesis is a rival
MAX_RIVALS = 3
_ANY_SENSE = "number", "clock", "currency", "negation"


class Reading(NamedTuple):
    critical: tuple[
        str, ...
    ]  # what the word says that is critical, in a form that its spellings share
    marks_next: (
        bool  # whether it is a number or a title, after which any word may be a unit or a name
    )


def critical_words(tokens: Sequence[str], lang: str) -> tuple[str, ...]:
    """List the numbers, units, negations, drugs, names, days, opposites and medical terms.

    They are normalised, so that "15" is "fifteen". In a language whose negations are not known,
    every word is critical.
    """
    if not Language.of(lang).lists("negation", "not"):
        return tuple(tokens)
    return _listed(tokens, lang)


def rivals(chosen: str, hypotheses: Sequence[Hypothesis], lang: str) -> list[str]:
    """List the nearly best hypotheses that differ from the chosen text in a critical word."""

    def key(text: str) -> tuple[str, ...]:
        tokens = with_digits(normalised(text), Language.of(lang)).lower().split()
        return _listed(
            [word for token in tokens if (word := token.strip('.,;:!?"¿¡'))], lang, False
        )

    floor = max((h.score for h in hypotheses), default=0.0) - MAX_GAP
    found = {key(chosen): chosen}
    for hypothesis in hypotheses:
        if hypothesis.score >= floor and hypothesis.text.strip():
            found.setdefault(key(hypothesis.text), hypothesis.text)
    return list(found.values())[1 : 1 + MAX_RIVALS]


def _listed(tokens: Sequence[str], lang: str, neighbours: bool = True) -> tuple[str, ...]:
    """List what the words say that is critical. With `neighbours`, the word after a number is."""
    found: list[str] = []
    for before, token in pairwise(["", *tokens]):
        is_marked = neighbours and before and _read(before, lang).marks_next
        found += _read(token, lang).critical or ([token] if is_marked else [])
    return tuple(found)


@lru_cache(maxsize=1 << 16)
def _read(word: str, lang: str) -> Reading:
    language, word = Language.of(lang), plain(word).lower()
    if is_number(word, language):
        spelled = language.numbers.find([word])
        return Reading((spelled[0].digits if spelled else word,), True)
    if word in language.articles:  # but for English, "a tablet" and "one tablet" are the same words
        return Reading(() if language.code == "en" else ("1",), False)
    text = analyse(f"7 {word} thing", lang)  # many entries need a number before, or a word after
    own = range(1, len(text.tokens) - 2)
    senses = {key for key, _ in drugs(text)}
    for m in text.mentions:
        weakest = Strength.OPTIONAL if m.section in (*_ANY_SENSE, "unit") else Strength.REQUIRED
        is_critical = m.section in (*_ANY_SENSE, "unit", "comparison", "term", "opposite")
        # A word that an entry only allows, as "hypo+" does, is critical if it is rare.
        is_rare = m.section == "opposite" and word not in language.stop_words
        if (
            is_critical
            and m.strength >= (Strength.OPTIONAL if is_rare else weakest)
            and set(m.at) & set(own)
        ):
            senses.add(m.sense)
    if any(text.tokens[at].lower in language.negators for at in own):
        senses.add("not")
    return Reading(tuple(sorted(senses)), bool(text.positions("before_name") & set(own)))
