"""Detects hallucinated, truncated and untranslated output."""

from collections.abc import Iterator
from itertools import pairwise
from math import sqrt

from dragoman.languages.identification import is_in_another_language
from dragoman.languages.patterns import PUNCTUATION, Strength, Token
from dragoman.languages.scripts import is_unspaced, romanised
from dragoman.verification.analysis import Analysis
from dragoman.verification.drugs import may_be_drug
from dragoman.verification.mismatch import Mismatch
from dragoman.verification.spelling import spelling_key

MAX_NAME_WORDS = 4  # a longer text that comes back unchanged was not translated
# Differences in length, over its square root. Evidence is listed words without counterparts.
MAX_SHORTFALL, MAX_SHORTFALL_WITH_EVIDENCE = 3.3, 2.6
MAX_EXCESS, MAX_EXCESS_WITH_EVIDENCE = 4.5, 3.2
STYLE = 0.09  # the share by which a translator's style moves the length of a whole text
SLACK_FOR_UNKNOWN_LENGTH = 1.3
MIN_UNRELATED = 3  # listed words without counterparts, where no word has one
_CONTENT = {"word", "term", "unit", "currency", "opposite", "name"}
_QUESTION_MARKS = "?؟"
_SCRIPTS_WITH_QUESTION_MARKS = "Latn", "Cyrl", "Arab", "Deva", "Hans", "Hant"  # not Japanese, say


def compare_content(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect output that is empty, loops, is in the wrong language, or is too long or short."""
    ours, theirs = ([word.lower for _, word in text.words] for text in (source, target))
    differ = source.language.code != target.language.code
    have_dictionaries = source.language.has_dictionary and target.language.has_dictionary
    if any(map(str.isalnum, source.text)) and not any(map(str.isalnum, target.text)):
        yield Mismatch("cut")
    elif _longest_repetition(theirs) > _longest_repetition(ours) + 2:
        yield Mismatch("invented")
    elif (
        differ
        and ours == theirs
        and sum(len(word) > 1 or is_unspaced(word) for word in ours) > MAX_NAME_WORDS
    ):
        yield Mismatch("untranslated", source.text)
    elif differ and have_dictionaries and (left := _untranslated(source, target)):
        is_foreign = is_in_another_language(target.text, target.language, source.language)
        yield Mismatch("untranslated", " ".join(left), doubt=not is_foreign)
    elif differ and is_in_another_language(target.text, target.language, source.language):
        yield Mismatch("language")
    else:
        yield from _check_coverage(source, target)
    is_statement = target.text.endswith(tuple(".!。।")) and not set(target.text) & set(
        _QUESTION_MARKS
    )
    marks_questions = target.language.script in _SCRIPTS_WITH_QUESTION_MARKS
    if marks_questions and source.text.endswith(tuple(_QUESTION_MARKS)) and is_statement:
        yield Mismatch("question", doubt=True)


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
        listed, language = word.lower in our_listed, source.language
        if len(word.text) < 3 or word.lower in their_listed or may_be_drug(word.text):
            return False
        # A German noun has its capital anyway, and is in a name only beside another such word.
        noun = not language.capitals_mark_names and word.lower in language.patterns.words
        if listed and noun and not target.language.knows(word.text):
            return not any(target.tokens[at + n].text.istitle() for n in (-1, 1) if at + n)
        if not (word.text.islower() or (alone and listed)):
            return False
        if listed and (alone or word.lower in copied):  # dictionaries hold many loan words
            return True
        proper = not listed and language.lemma(word.text.capitalize())[0].isupper()
        return not proper and language.knows(word.lower) and not target.language.knows(word.lower)

    found = (word for at, word in target.words if is_untranslated(at, word))
    # After a hyphen it is part of a loan word, such as "e-mail".
    left = {word.text: word.lower in ours for word in found if f"-{word.text}" not in target.text}
    # One word that the source lacks is a misspelling, and several are the wrong language.
    return list(left) if any(left.values()) or len(left) > 1 else []


def _check_coverage(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect omission or hallucination, by length and by listed words without counterparts.

    After Gale and Church (1993), the deviation is (t − s) / √(15 + m + (STYLE · m)²), where s and t
    are the lengths, each divided by the relative length of its language, and m is their mean. Where
    that is not known, more is allowed.
    """
    ours, theirs = _length(source), _length(target)
    deviation = (theirs - ours) / sqrt(15 + (mean := (ours + theirs) / 2) + (STYLE * mean) ** 2)
    if not all("length" in text.language.file for text in (source, target)):
        deviation /= SLACK_FOR_UNKNOWN_LENGTH
    kept, missing = coverage(source, target)
    also_kept, added = coverage(target, source)
    shortfall = MAX_SHORTFALL_WITH_EVIDENCE if missing >= added + 1 else MAX_SHORTFALL
    excess = MAX_EXCESS_WITH_EVIDENCE if added >= missing + 2 else MAX_EXCESS
    unrelated = missing and added and missing + added >= MIN_UNRELATED + 2 * max(kept, also_kept)
    if deviation < -shortfall:
        yield Mismatch("cut", doubt=True)
    elif deviation > excess or unrelated:
        yield Mismatch("invented", doubt=True)


def _length(text: Analysis) -> float:
    """Measure a text in the characters that it would have in English, roughly."""
    kept = (t.text for t in text.tokens if any(map(str.isalnum, t.text)))
    # Romanisation evens out the scripts, and so does for a language whose length is not known.
    letters = sum(len(romanised(word)) + (not is_unspaced(word)) for word in kept)
    return letters / text.language.length


def coverage(text: Analysis, other: Analysis) -> tuple[int, float]:
    """Count the words with a counterpart, by sense or spelling, and the listed ones without."""
    if not (text.language.lists("word") and other.language.lists("word")):
        return 0, 0
    mentions = [m for m in text.mentions if m.section in _CONTENT]
    comparable = (t for t in other.tokens if len(t.text) > 3 or t.text.isdigit())
    spellings = {spelling_key(t.lower)[:5] for t in comparable}
    kept = {m.at[-1] for m in mentions if m.entry in other.senses}
    kept |= {at for at, t in enumerate(text.tokens) if spelling_key(t.lower)[:5] in spellings}
    required = (m for m in mentions if m.strength == Strength.REQUIRED)
    missing = {m.at[-1] for m in required if other.language.lists(*m.entry)} - kept
    light = {m.at[-1] for m in text.of("word") if m.sense in text.language.shared["light"].split()}
    return len(kept), len(missing) - len(missing & light) / 2
