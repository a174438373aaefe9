"""Normalises a text, so that two texts with the same meaning compare equal."""

from dataclasses import dataclass
from functools import lru_cache

from dragoman.languages import Language
from dragoman.meaning.capitals import Capitals
from dragoman.meaning.numerals import with_digits, with_units
from dragoman.meaning.tokens import COMMA, HYPHEN, QUESTION, STATEMENT, STOP, tokens
from dragoman.meaning.wordlists import WordLists, wordlists


@dataclass(frozen=True, slots=True)
class NormalForm:
    """A normalised text. `punctuation` pairs each mark with the next word's position."""

    words: tuple[str, ...]
    punctuation: frozenset[tuple[int, str]]
    is_question: bool
    capitals: Capitals


@lru_cache(maxsize=16384)
def read(text: str, lang: str) -> NormalForm:
    """Tokenise and normalise a text, by its language's rewriting rules."""
    language, lists = Language.of(lang), wordlists(lang)
    cased = tokens(" ".join(lists.rewrite("text", text.split())))
    parts = " ".join(lists.spellings.get(word, word) for word in map(language.lower, cased)).split()
    parts = with_digits(lists.rewrite("words", parts), language, lists)
    parts = with_units(lists.rewrite("numbers", parts), lists)
    parts = lists.rewrite("phrases", parts)
    parts = _with_sentence_types(parts, lists)

    words: list[str] = []
    punctuation = set()
    for part in parts:
        if part not in (COMMA, STOP, HYPHEN):
            words.append(part)
        elif words and words[-1] != QUESTION:
            punctuation.add((len(words), part))
    return NormalForm(
        words=tuple(words),
        punctuation=frozenset((at, mark) for at, mark in punctuation if at < len(words)),
        is_question=QUESTION in words or lists.begins_with("question", words),
        capitals=Capitals.of(cased, lang),
    )


def _with_sentence_types(parts: list[str], lists: WordLists) -> list[str]:
    """Keep a clause's final mark as a word only where it contradicts the word order.

    So "Was there pain" is "Was there pain?", and "Was there yesterday." stays a statement.
    """
    result: list[str] = []
    clause = sentence = 0
    for before, part in zip(["", *parts], parts, strict=False):
        if part == before == QUESTION:
            continue
        if part == QUESTION and lists.begins_with("question", result[clause:]):
            part = STOP
        elif part == STOP and lists.begins_with("question", result[clause:]):
            result += [] if lists.begins_with("plain_question", result[sentence:]) else [STATEMENT]
        result.append(part)
        if part in (COMMA, STOP, QUESTION):
            clause = len(result)
            sentence = sentence if part == COMMA else clause
    return result
