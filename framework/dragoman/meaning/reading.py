"""A text reduced to what carries its meaning."""

from dataclasses import dataclass
from functools import lru_cache

from dragoman.meaning.capitals import Capitals
from dragoman.meaning.lexicon import Lexicon, lexicon
from dragoman.meaning.numerals import with_digits, with_units
from dragoman.meaning.tokens import COMMA, HYPHEN, QUESTION, STATEMENT, STOP, lower, tokens


@dataclass(frozen=True, slots=True)
class Reading:
    """`marks` has the commas, stops and hyphens, each with the position of the word after it."""

    words: tuple[str, ...]
    marks: frozenset[tuple[int, str]]
    asks: bool
    capitals: Capitals


@lru_cache(maxsize=16384)
def read(text: str, lang: str) -> Reading:
    known = lexicon(lang)
    written = tokens(" ".join(known.rewrite("text", text.split())))
    parts = " ".join(known.spellings.get(low := lower(word, lang), low) for word in written).split()
    parts = with_digits(known.rewrite("words", parts), known)
    parts = with_units(known.rewrite("numbers", parts), known)
    parts = known.rewrite("phrases", parts)
    parts = _with_sentence_types(parts, known)

    words: list[str] = []
    marks = set()
    for part in parts:
        if part not in (COMMA, STOP, HYPHEN):
            words.append(part)
        elif words and words[-1] != QUESTION:
            marks.add((len(words), part))
    return Reading(
        words=tuple(words),
        marks=frozenset((at, mark) for at, mark in marks if at < len(words)),
        asks=QUESTION in words or known.begins_with("question", words),
        capitals=Capitals.of(written, lang),
    )


def _with_sentence_types(parts: list[str], known: Lexicon) -> list[str]:
    """Keeps a last mark as a word only where it goes against the clause's word order.

    So "Was there pain" is "Was there pain?", and "Was there yesterday." stays a statement.
    """
    result: list[str] = []
    clause = sentence = 0
    for before, part in zip(["", *parts], parts, strict=False):
        if part == before == QUESTION:
            continue
        if part == QUESTION and known.begins_with("question", result[clause:]):
            part = STOP
        elif part == STOP and known.begins_with("question", result[clause:]):
            result += [] if known.begins_with("plain_question", result[sentence:]) else [STATEMENT]
        result.append(part)
        if part in (COMMA, STOP, QUESTION):
            clause = len(result)
            sentence = sentence if part == COMMA else clause
    return result
