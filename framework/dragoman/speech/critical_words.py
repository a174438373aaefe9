"""Finds the words of a transcript that must not be changed lightly: they would change a dose."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dragoman.data import Hypothesis
from dragoman.languages import Language
from dragoman.languages.numerals import is_number, with_digits
from dragoman.languages.patterns import Mention, Strength
from dragoman.languages.scripts import normalised, plain
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import drugs

MAX_RIVALS = 3
_AFTER_NUMBER = re.compile(r"(?<=\d)-(?=[^\W\d])")  # the hyphen of "5-milligram"


class Reading(NamedTuple):
    critical: tuple[str, ...]  # what the word says, in a form that its spellings share
    marks_next: bool  # as a number and a title do, after which any word may be a unit or a name
    may_be_opposite: bool = False  # as "right" is before "arm"


def critical_words(tokens: Sequence[str], lang: str) -> tuple[str, ...]:
    """List the numbers, units, negations, drugs, names, days, opposites and medical terms.

    They are normalised, so that "15" is "fifteen". In a language whose negations are not known,
    every word is critical.
    """
    if not Language.of(lang).lists("negation", "not"):
        return tuple(tokens)
    return _listed(tokens, lang)


def keeps(first: Sequence[str], other: Sequence[str], lang: str) -> bool:
    """Tell whether a hypothesis keeps the critical words of the first, and adds only medical terms.

    So "chest pain" may replace "chess pane", but not "back pain".
    """
    ours, theirs = critical_words(first, lang), critical_words(other, lang)
    terms = Language.of(lang).file.get("term", {})
    return ours == tuple(sense for sense in theirs if sense in ours or sense not in terms)


def critical_senses(text: str, lang: str) -> tuple[str, ...]:
    """List what a written text says that is critical, but not the words after its numbers."""
    written = with_digits(normalised(text), Language.of(lang))
    tokens = _AFTER_NUMBER.sub(" ", written).lower().split()
    return _listed([word for token in tokens if (word := token.strip('.,;:!?"¿¡'))], lang, False)


def rivals(chosen: str, hypotheses: Sequence[Hypothesis], lang: str, gap: float) -> list[str]:
    """List the hypotheses within `gap` of the best that differ from `chosen` in critical words."""
    floor = max((h.score for h in hypotheses), default=0.0) - gap
    found = {critical_senses(chosen, lang): chosen}
    for hypothesis in hypotheses:
        if hypothesis.score >= floor and hypothesis.text.strip():
            found.setdefault(critical_senses(hypothesis.text, lang), hypothesis.text)
    return list(found.values())[1 : 1 + MAX_RIVALS]


def _listed(tokens: Sequence[str], lang: str, neighbours: bool = True) -> tuple[str, ...]:
    """List what the words say that is critical. With `neighbours`, the word after a number is."""
    found: list[str] = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        is_marked = neighbours and before and _read(before, lang).marks_next
        reading = _read(token, lang)
        found += reading.critical or ([token] if is_marked else [])
        if reading.may_be_opposite and not reading.critical:
            found += _opposites(f"{token} {after}", lang)
    return tuple(found)


@lru_cache(maxsize=1 << 14)
def _opposites(phrase: str, lang: str) -> list[str]:
    found = analyse(phrase, lang).of("opposite", Strength.REQUIRED)
    return sorted({mention.sense for mention in found if mention.at[0] == 0})


@lru_cache(maxsize=1 << 16)
def _read(word: str, lang: str) -> Reading:
    language, word = Language.of(lang), plain(word).lower()
    if is_number(word, language):
        spelled = language.numbers.find([word])
        return Reading((spelled[0].digits if spelled else word,), True)
    if word in language.articles:  # but for English, "a tablet" and "one tablet" are the same words
        return Reading(() if language.code == "en" else ("1",), False)
    text = analyse(f"7 {word} thing", lang)  # many entries need a number before, or a word after
    own = set(range(1, len(text.tokens) - 2))
    is_common = word in language.function_words
    senses = {key for key, _ in drugs(text)}
    senses |= {m.sense for m in text.mentions if own & set(m.at) and _is_critical(m, is_common)}
    if any(text.tokens[at].lower in language.negators for at in own):
        senses.add("not")
    is_title = bool(text.positions("before_name") & own)
    may_be_opposite = any(m.at[0] in own for m in text.of("opposite"))
    return Reading(tuple(sorted(senses)), is_title, may_be_opposite)


def _is_critical(mention: Mention, is_common: bool) -> bool:
    """Tell whether an entry makes a word critical. A function word is no opposite, and no time."""
    if mention.sense.startswith("yes/no"):  # "yeah" is "yes", and "no" is a negation
        return False
    if mention.section in ("number", "unit", "currency", "negation"):
        return mention.strength >= Strength.OPTIONAL
    if mention.section in ("opposite", "clock") and not is_common:
        return mention.strength >= Strength.OPTIONAL
    is_listed = mention.section in ("opposite", "comparison", "term")
    return is_listed and mention.strength == Strength.REQUIRED
