"""Detects hallucinated, truncated and untranslated output."""

from collections.abc import Iterator
from itertools import pairwise
from math import sqrt

from dragoman.verification.analysis import Analysis
from dragoman.verification.drugs import may_be_drug, spelling_key
from dragoman.verification.mismatch import Mismatch
from dragoman.verification.patterns import PUNCTUATION, Strength, Token

MAX_NAME_WORDS = 4  # a longer text that comes back unchanged was not translated
# Differences in length, over its square root. Evidence is listed words without counterparts.
MAX_SHORTFALL, MAX_SHORTFALL_WITH_EVIDENCE = 3.3, 2.6
MAX_EXCESS, MAX_EXCESS_WITH_EVIDENCE = 4.5, 3.2
MIN_UNRELATED = 3  # listed words without counterparts, where no word has one
_CONTENT = {"word", "term", "unit", "currency", "opposite", "name"}


def compare_content(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Check adequacy. Without `strict`, only empty output, a loop or a whole copy counts."""
    ours, theirs = ([word.lower for _, word in text.words] for text in (source, target))
    differ = source.lists.lang != target.lists.lang
    if any(map(str.isalnum, source.text)) and not any(map(str.isalnum, target.text)):
        yield Mismatch("cut")
    elif _longest_repetition(theirs) > _longest_repetition(ours) + 2:
        yield Mismatch("invented")
    elif strict and differ and (left := _untranslated(source, target)):
        yield Mismatch("untranslated", " ".join(left))
    elif differ and not strict and ours == theirs and len(ours) > MAX_NAME_WORDS:
        yield Mismatch("untranslated", source.text)
    elif strict:
        yield from _check_coverage(source, target)
    is_statement = target.text.endswith((".", "!")) and "?" not in target.text
    if strict and source.text.endswith("?") and is_statement:
        yield Mismatch("question")


def _longest_repetition(words: list[str]) -> int:
    """Return the most times that a phrase of up to four words follows itself."""
    longest = 0
    for size in range(1, 5):
        run = 0
        for a, b in zip(words, words[size:], strict=False):
            run = run + 1 if a == b else 0
            longest = max(longest, run // size)
    return longest


def _untranslated(source: Analysis, target: Analysis) -> list[str]:
    """Return the common words of the source's language that are in the translation.

    A capital marks a name, a title or a loan word, unless the word is a clause of its own.
    """
    ours, theirs = ([word.lower for _, word in text.words] for text in (source, target))
    copied = {word for pair in set(pairwise(ours)) & set(pairwise(theirs)) for word in pair}
    our_listed, their_listed = (
        {text.tokens[at].lower for m in text.mentions if m.section in _CONTENT for at in m.at}
        for text in (source, target)
    )

    def is_untranslated(at: int, word: Token) -> bool:
        alone = {target.tokens[at - 1].text, target.tokens[at + 1].text} <= PUNCTUATION
        listed, lists = word.lower in our_listed, source.lists
        if len(word.text) < 3 or word.lower in their_listed or may_be_drug(word.text, lists):
            return False
        # A German noun has its capital anyway, and is in a name only beside another such word.
        noun = not lists.capitals_mark_names and word.lower in lists.patterns.words
        if listed and noun and not target.lists.knows(word.text):
            return not any(target.tokens[at + n].text.istitle() for n in (-1, 1) if at + n)
        if not (word.text.islower() or (alone and listed)):
            return False
        if listed and (alone or word.lower in copied):  # dictionaries hold many loan words
            return True
        proper = not listed and lists.lemma(word.text.capitalize())[0].isupper()
        return not proper and lists.knows(word.lower) and not target.lists.knows(word.lower)

    left = {word.text: word.lower in ours for at, word in target.words if is_untranslated(at, word)}
    # One word that the source lacks is a misspelling, and several are the wrong language.
    return list(left) if any(left.values()) or len(left) > 1 else []


def _check_coverage(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect omission or hallucination, by length and by listed words without counterparts.

    After Gale and Church (1993), the deviation is (t − s) / √((s + t)/2 + 15), where s and t are
    the lengths in characters, each divided by the relative length of its language.
    """
    ours, theirs = (
        sum(len(t.text) + 1 for t in text.tokens if t.text[-1].isalnum()) / text.lists.length
        for text in (source, target)
    )
    deviation = (theirs - ours) / sqrt((ours + theirs) / 2 + 15)
    kept, missing = _coverage(source, target)
    also_kept, added = _coverage(target, source)
    shortfall = MAX_SHORTFALL_WITH_EVIDENCE if missing >= added + 1 else MAX_SHORTFALL
    excess = MAX_EXCESS_WITH_EVIDENCE if added >= missing + 2 else MAX_EXCESS
    unrelated = missing and added and missing + added >= MIN_UNRELATED + 2 * max(kept, also_kept)
    if deviation < -shortfall:
        yield Mismatch("cut")
    elif deviation > excess or unrelated:
        yield Mismatch("invented")


def _coverage(text: Analysis, other: Analysis) -> tuple[int, float]:
    """Count the words with a counterpart, by sense or spelling, and the listed ones without."""
    mentions = [m for m in text.mentions if m.section in _CONTENT]
    comparable = (t for t in other.tokens if len(t.text) > 3 or t.text.isdigit())
    spellings = {spelling_key(t.lower)[:5] for t in comparable}
    kept = {m.at[-1] for m in mentions if (m.section, m.sense) in other.senses}
    kept |= {at for at, t in enumerate(text.tokens) if spelling_key(t.lower)[:5] in spellings}
    missing = {m.at[-1] for m in mentions if m.strength == Strength.REQUIRED} - kept
    light = {m.at[-1] for m in text.of("word") if m.sense in text.lists.light}
    return len(kept), len(missing) - len(missing & light) / 2
