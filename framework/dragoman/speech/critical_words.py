"""Finds the words that no correction of a transcript may add, drop or change."""

from collections.abc import Sequence
from functools import lru_cache

from dragoman.languages import language_of
from dragoman.meaning.wordlists import wordlists as meaning_lists
from dragoman.verification.analysis import analyse
from dragoman.verification.drugs import drugs
from dragoman.verification.numerals import with_digits
from dragoman.verification.patterns import Strength
from dragoman.verification.wordlists import wordlists

_SECTIONS = "number", "unit", "clock", "currency", "negation"


def critical_words(tokens: Sequence[str], lang: str) -> tuple[str, ...]:
    """List the numbers, units, negations and drugs. In a language without word lists, every word.

    The word after a number counts too, since it may be a unit that no list has.
    """
    found, after_number = [], False
    for token in tokens:
        is_numeral, is_critical = _classify(token, lang)
        if is_critical or after_number:
            found.append(token)
        after_number = is_numeral
    return tuple(found)


@lru_cache(maxsize=1 << 16)
def is_number(word: str, lang: str) -> bool:
    """Tell whether a word in lower case is a number, in digits or spelled out."""
    lists = wordlists(language_of(lang))
    return word in lists.one or any(map(str.isnumeric, with_digits(word, lists)))


@lru_cache(maxsize=1 << 16)
def _classify(word: str, lang: str) -> tuple[bool, bool]:
    """Tell whether a word is a number, and whether it is critical."""
    lists = wordlists(lang := language_of(lang))
    if is_number(word, lang):
        return True, True
    classes = meaning_lists(lang).classes
    if not lists.has_lists or word in classes["negation"] or word in classes["number"]:
        return False, True
    if word in lists.articles:
        return False, lang != "en"  # elsewhere, "a tablet" and "one tablet" are the same words
    found = analyse(f"7 {word} thing", lang)  # many entries need a number before, or a word after
    own = range(1, len(found.tokens) - 2)
    listed = (m for section in _SECTIONS for m in found.of(section, Strength.OPTIONAL))
    is_listed = any(at in own for mention in listed for at in mention.at)
    negates = any(found.tokens[at].lower in lists.negators for at in own)
    return False, is_listed or negates or bool(drugs(found))
