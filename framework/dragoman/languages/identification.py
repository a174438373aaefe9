"""Notices text that is not in the language that it should be in."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import exp, sqrt

import regex

from dragoman.languages.files import languages_with_files
from dragoman.languages.language import Language
from dragoman.languages.scripts import ADDRESS, is_unspaced, words
from dragoman.languages.tags import language_of

# How far another language must lead in langid's log probability, over the root of the text's bytes.
MIN_LEAD, MIN_LEAD_WITH_A_FOREIGN_WORD = 3.0, 1.5
MIN_LEAD_OF_A_THIRD_LANGUAGE = 5.0  # of which there are many, to lead by chance
MIN_SHARE_IN_SCRIPT = 0.25  # of a text's words, other than its names
MAX_CHARACTERS = 1000  # that are looked at
# Capitalised words inside a sentence, acronyms, addresses and codes belong to no language.
_NEUTRAL = regex.compile(
    rf"{ADDRESS}|\S*[\d_#]\S*|(?<=[\w,\"„“«] ?)\b\p{{Lu}}[\w'’]+|\b\p{{Lu}}{{2,}}\b"
)


def is_in(text: str, other: Language, stated: Language) -> bool:
    """Tell whether a text that should be in the `stated` language is clearly in the `other`."""
    own = _own_words(text)
    if not own or other.code == stated.code:
        return False
    if _lacks_script(own, stated):
        return not _lacks_script(own, other) and _likeliest(own) != stated.code
    lead = _lead(own, other.code, stated.code)
    foreign = [w for w in own if stated.has_dictionary and other.knows(w) and not stated.knows(w)]
    # A word or two are too few for statistics, and a name is in no dictionary as a common word.
    if len(foreign) == len(own) and not any(map(other.is_proper_noun, map(str.title, own))):
        return lead >= 0
    return lead > (MIN_LEAD_WITH_A_FOREIGN_WORD if foreign else MIN_LEAD)


def has_words_of(text: str, language: Language, other: Language) -> bool:
    """Tell whether a text may have a word of one language that a speaker of the other lacks."""
    if language.script != other.script:
        return not all(map(other.is_in_script, words(text)))
    negators = language.negators - other.negators  # dictionaries hold many foreign words
    return not language.has_dictionary or any(
        word.lower() in negators or (language.knows(word) and not other.knows(word))
        for word in words(text)
    )


def is_in_another_language(translation: str, target: Language, source: Language) -> bool:
    """Tell whether a translation is in another script, its source's language, or a third one."""
    if not (own := _own_words(translation)):
        return False
    if _lacks_script(own, target):
        return _likeliest(own) != target.code  # Serbian, for one, has two scripts
    others = (code for code in languages_with_files() if code != source.code)
    return _lead(own, source.code, target.code) > MIN_LEAD or any(
        _lead(own, code, target.code) > MIN_LEAD_OF_A_THIRD_LANGUAGE for code in others
    )


def language_probabilities(text: str, tags: Sequence[str]) -> dict[str, float]:
    """Give the probability of each of these languages, and of any other that clearly leads them.

    It is the softmax of langid's scores. With no word to go by, all are equally likely.
    """
    scores = _scores(own) if (own := _own_words(text)) else {}
    found = {tag: scores[language_of(tag)] for tag in tags if language_of(tag) in scores}
    if not found:
        return {tag: 1 / len(tags) for tag in tags}
    if (lowered := scores[_likeliest(own)] - MIN_LEAD_OF_A_THIRD_LANGUAGE) > max(found.values()):
        found[_likeliest(own)] = lowered
    odds = {tag: exp(score - max(found.values())) for tag, score in found.items()}
    return dict.fromkeys(tags, 0.0) | {tag: each / sum(odds.values()) for tag, each in odds.items()}


def _own_words(text: str) -> tuple[str, ...]:
    text = text[:MAX_CHARACTERS]
    found = words(_NEUTRAL.sub(" ", text.lower() if text.isupper() and " " in text else text))
    found = [word for word in found if len(word) > 1 or word == "I" or is_unspaced(word)]
    return () if [word.lower() for word in found] in (["ok"], ["okay"]) else tuple(found)


def _lacks_script(own: Sequence[str], language: Language) -> bool:
    return sum(map(language.is_in_script, own)) < MIN_SHARE_IN_SCRIPT * len(own)


def _lead(own: tuple[str, ...], code: str, rival: str) -> float:
    scores = _scores(own)
    return scores[code] - scores[rival] if code in scores and rival in scores else 0.0


def _likeliest(own: tuple[str, ...]) -> str:
    return next(iter(_scores(own)))


@lru_cache(maxsize=256)
def _scores(own: tuple[str, ...]) -> dict[str, float]:
    """Score each language by py3langid's naive Bayes model (Lui and Baldwin, 2012), best first."""
    from py3langid import rank

    text = "".join(word if is_unspaced(word) else f" {word} " for word in own).replace("  ", " ")
    return {code: score / sqrt(len(text.encode())) for code, score in rank(text)}
