"""A text reduced to what carries its meaning."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from dragoman.meaning.lexicon import Lexicon, lexicon
from dragoman.meaning.numerals import with_digits, with_units
from dragoman.meaning.tokens import PAUSE, QUESTION, lower, tokens


@dataclass(frozen=True, slots=True)
class Reading:
    """`pauses` and `articles` hold positions in `words`, each that of the word that follows."""

    words: tuple[str, ...]
    pauses: frozenset[int]
    articles: tuple[tuple[int, str], ...]
    asks: bool
    capitalised: frozenset[str]
    uncapitalised: frozenset[str]


@lru_cache(maxsize=16384)
def read(text: str, lang: str) -> Reading:
    known = lexicon(lang)
    written = tokens(" ".join(known.rewrite("text", text.split())))
    parts = " ".join(known.spellings.get(low := lower(word, lang), low) for word in written).split()
    parts = with_digits(known.rewrite("words", parts), known)
    parts = with_units(known.rewrite("numbers", parts), known)
    parts = known.rewrite("phrases", parts)
    parts = _without_idle_question_marks(parts, known)

    words: list[str] = []
    pauses, articles = set(), []
    for part in parts:
        if part == PAUSE:
            pauses.add(len(words))
        elif part.startswith("~") and part[1:] in known.lists["article"]:
            articles.append((len(words), part[1:]))
        else:
            words.append(part)

    # Case says nothing at the start of a sentence, nor in a text that is all in one case.
    cased = text not in (text.lower(), text.upper())
    inner = [
        word for before, word in pairwise(written) if cased and before not in (PAUSE, QUESTION)
    ]
    return Reading(
        words=tuple(words),
        pauses=frozenset(pauses - {0, len(words)}),
        articles=tuple(articles),
        asks=QUESTION in words or known.asks(words),
        capitalised=frozenset(lower(word, lang) for word in inner if not word.islower()),
        uncapitalised=frozenset(word for word in inner if word.islower()),
    )


def _without_idle_question_marks(parts: list[str], known: Lexicon) -> list[str]:
    """A question mark is a mere pause where the clause asks by its word order."""
    result: list[str] = []
    start = 0
    for part in parts:
        if part != QUESTION:
            result.append(part)
        elif start < len(result) or not result:
            sentence = result[start:]
            clauses = " ".join(sentence).split(PAUSE)
            idle = known.asks(sentence) or known.asks(clauses[-1].split())
            result.append(PAUSE if idle else QUESTION)
            start = len(result)
    return result
