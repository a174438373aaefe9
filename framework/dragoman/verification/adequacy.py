"""Finds text that a translation invented, cut off or left untranslated."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from math import sqrt

from dragoman.verification.analysis import Analysis
from dragoman.verification.mismatch import Mismatch
from dragoman.verification.names import skeleton
from dragoman.verification.patterns import Strength

MAX_NAME_WORDS = 4  # a longer text that comes back unchanged was not translated
# Differences in length, over its square root. Evidence is listed words without counterparts.
MAX_SHORTFALL, MAX_SHORTFALL_WITH_EVIDENCE = 3.3, 2.6
MAX_EXCESS, MAX_EXCESS_WITH_EVIDENCE = 4.5, 3.2
MIN_UNRELATED = 3  # listed words without counterparts, where no word has one
_CONTENT = {"word", "term", "unit", "currency", "opposite", "name"}


def compare_content(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Without `strict`, only a blank, a loop or a copy of a whole sentence counts."""
    ours, theirs = ([word.lower for _, word in text.words] for text in (source, target))
    differ = source.lists.lang != target.lists.lang
    if any(map(str.isalnum, source.text)) and not any(map(str.isalnum, target.text)):
        yield Mismatch("cut")
    elif _repeats(theirs) > _repeats(ours) + 2:
        yield Mismatch("invented")
    elif strict and differ and (left := _untranslated(source, target)):
        yield Mismatch("untranslated", " ".join(left))
    elif differ and not strict and ours == theirs and len(ours) > MAX_NAME_WORDS:
        yield Mismatch("untranslated", source.text)
    elif strict:
        yield from _unrelated(source, target)
    if strict and source.text.endswith("?") and "?" not in target.text:
        if target.text.endswith((".", "!")):
            yield Mismatch("question")


def _repeats(words: list[str]) -> int:
    """The most times that a phrase of up to four words follows itself."""
    most = 0
    for size in range(1, 5):
        run = 0
        for a, b in zip(words, words[size:], strict=False):
            run = run + 1 if a == b else 0
            most = max(most, run // size)
    return most


def _untranslated(source: Analysis, target: Analysis) -> list[str]:
    """Common words of the source's language that the translation repeats.

    A capital marks a name, a title or a loan word, unless it starts a whole text that is copied.
    """
    ours, theirs = ([word.lower for _, word in text.words] for text in (source, target))
    copied = {word for pair in set(pairwise(ours)) & set(pairwise(theirs)) for word in pair}
    our_listed, their_listed = (
        {text.tokens[at].lower for m in text.mentions if m.section in _CONTENT for at in m.at}
        for text in (source, target)
    )

    def is_foreign(word: str) -> bool:
        # Dictionaries hold many loan words, so in a copied phrase only the lists count.
        if word in copied and word in our_listed:
            return True
        return source.lists.knows(word) and not target.lists.knows(word)

    left = [
        word.text
        for at, word in target.words
        if word.lower in ours
        and (word.text.islower() or (at == 0 and ours == theirs and word.lower in our_listed))
        and len(word.text) > 2
        and word.lower not in their_listed
        and is_foreign(word.lower)
    ]
    return list(dict.fromkeys(left))


def _unrelated(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """By length, after Gale and Church (1993), and by the listed words that have counterparts."""
    ours, theirs = (
        sum(len(t.text) + 1 for t in text.tokens if t.text[-1].isalnum()) / text.lists.length
        for text in (source, target)
    )
    deviation = (theirs - ours) / sqrt((ours + theirs) / 2 + 15)
    (kept, lost), (also_kept, added) = _support(source, target), _support(target, source)
    if -deviation > (MAX_SHORTFALL_WITH_EVIDENCE if lost > added else MAX_SHORTFALL):
        yield Mismatch("cut")
    elif deviation > (MAX_EXCESS_WITH_EVIDENCE if added > lost + 1 else MAX_EXCESS):
        yield Mismatch("invented")
    elif lost and added and lost + added >= MIN_UNRELATED + 2 * max(kept, also_kept):
        yield Mismatch("invented")


def _support(text: Analysis, other: Analysis) -> tuple[int, int]:
    """How many words have a counterpart, by sense or by spelling, and how many listed ones not."""
    mentions = [m for m in text.mentions if m.section in _CONTENT]
    spellings = {skeleton(t.lower)[:5] for t in other.tokens if len(t.text) > 3 or t.text.isdigit()}
    kept = {m.at[-1] for m in mentions if (m.section, m.sense) in other.senses}
    kept |= {at for at, t in enumerate(text.tokens) if skeleton(t.lower)[:5] in spellings}
    listed = {m.at[-1] for m in mentions if m.strength == Strength.REQUIRED}
    return len(kept), len(listed - kept)
