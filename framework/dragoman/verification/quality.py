"""Estimates whether a translation says something else, by a linear model of weak evidence."""

from collections import Counter
from math import sqrt

import regex

from dragoman.verification.adequacy import coverage
from dragoman.verification.analysis import Analysis
from dragoman.verification.similarity import Encoder, cosine

# A logistic regression on the development data of docs/results.md, rounded.
WEIGHTS = {
    "distance": 4.0,
    "nonwords": 1.2,
    "copies": 1.9,
    "repeats": 1.0,
    "lost": 0.4,
    "kept": -2.2,
}
MAX_RISK = 2.2
USUAL_SHARE_KEPT = 0.35
USUAL_TOKENS = 9  # a slip counts less in a longer text, and the encoder less in a shorter one
MAX_LETTERS = 12  # a longer word that the dictionary lacks is most likely a term, or a compound
_GLUED = regex.compile(r"\p{Ll}{2}\p{Lu}\p{Ll}+")


def risk(source: Analysis, target: Analysis, encoder: Encoder) -> float:
    """Score the evidence that a translation says something else, as a sum weighted by WEIGHTS."""
    found = features(source, target, encoder)
    return sum(weight * found[name] for name, weight in WEIGHTS.items())


def features(source: Analysis, target: Analysis, encoder: Encoder) -> dict[str, float]:
    """Measure each kind of evidence, none of which would be reason enough to refuse.

    `distance` is 1 − the cosine of the two sentence vectors. `nonwords`, `copies` and `repeats`
    count the translation's words that its language lacks, that are the source language's, and that
    come again. `lost` counts the listed words with no counterpart; `kept` is the share with one.
    """
    tokens = max(len(encoder.encode(text.text).tokens) for text in (source, target))
    size = sqrt(max(tokens, 1) / USUAL_TOKENS)
    kept, lost = coverage(source, target)
    share = min(kept, coverage(target, source)[0]) / (1 + len(source.words))
    have_lists = source.language.lists("word") and target.language.lists("word")
    unknown = _unknown_words(target)
    said = {word.lower for _, word in source.words}
    copies = [w for w in unknown if w.lower() in said and source.language.knows(w.lower())]
    glued = set(_GLUED.findall(target.text)) - set(_GLUED.findall(source.text))
    return {
        "distance": (1 - cosine(encoder, source.text, target.text)) * min(size, 1),
        "nonwords": min(sum(map(str.islower, unknown)) + 2 * len(glued), 2) / size,
        "copies": min(len(copies), 3) / size,
        "repeats": max(_repeats(target) - _repeats(source), 0) / size,
        "lost": min(lost, 3),
        "kept": share - USUAL_SHARE_KEPT if have_lists and kept + lost else 0.0,
    }


def _unknown_words(text: Analysis) -> list[str]:
    """List the words that the dictionary lacks, where it can be trusted to have most."""
    language = text.language
    if not (language.has_dictionary and language.has_capitals):
        return []
    words = (
        word.text
        for _, word in text.words
        if 2 < len(word.text) <= MAX_LETTERS and word.text.isalpha()
    )
    unusual = (
        word for word in words if not (word.isupper() or word.lower() in language.stop_words)
    )
    return [word for word in unusual if not language.knows(word)]


def _repeats(text: Analysis) -> int:
    counts = Counter(word.lower for _, word in text.words if len(word.text) > 3)
    return max(counts.values(), default=1) - 1
