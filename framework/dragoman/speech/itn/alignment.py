"""Aligning written text with its spoken form."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import regex

from dragoman.interfaces import Tokenizer

_OPENING = "\"“„«‘'([{¿¡"
_CLOSING = "\"”“»’')]}"
SENTENCE_ENDS = frozenset(".?!。？！؟।")
_MARKS = "".join(SENTENCE_ENDS) + ",;:，、،"
_INITIALS = regex.compile(r"\p{L}\.\p{L}$")
_LOOK_AHEAD = 3  # words that a tokenizer may read as one, such as "7:00 p. m."


class Span(NamedTuple):
    """A written word or phrase, and the tokens that are said for it."""

    spoken: str  # tokens, joined by spaces
    form: str  # as written, without the punctuation around it
    mark: str  # the punctuation after it, or ""


def aligner(tokenizer: Tokenizer) -> Callable[[str], list[Span]]:
    """Return a function that splits a text into spans, or gives [] if it cannot be aligned.

    Spans end at white space, but not where the tokenizer reads across it.
    """

    @cache
    def span(written: str) -> Span:
        spoken = " ".join(tokenizer(written))
        form = written.rstrip(_CLOSING + _MARKS)
        mark = next((sign for sign in reversed(written[len(form) :]) if sign in _MARKS), "")
        if mark and written[len(form)] == "." and _INITIALS.search(form):
            form, mark = form + ".", mark.strip(".")
        if not any(sign in form for sign in ")]}"):
            form = form.lstrip(_OPENING)
        if form != written and " ".join(tokenizer(form)) != spoken:
            return Span(spoken, written, "")
        return Span(spoken, form, mark)

    def align(text: str) -> list[Span]:
        words, spoken = text.split(), " ".join(tokenizer(text))
        spans = [found for found in map(span, words) if found.spoken]
        if " ".join([found.spoken for found in spans]) == spoken:
            return spans
        return _align_across_spaces(words, spoken + " ", span)

    return align


def _align_across_spaces(words: list[str], spoken: str, span: Callable[[str], Span]) -> list[Span]:
    spans: list[Span] = []
    starts = [(0, 0)]  # where each span begins, in `words` and in `spoken`
    while (word := starts[-1][0]) < len(words):
        # A word that is said otherwise than alone joins the words after it, or the span before.
        for end, back in ((n + 1, b) for n in range(word, word + _LOOK_AHEAD) for b in (0, 1)):
            kept = max(len(spans) - back, 0)
            first, offset = starts[kept]
            found = span(" ".join(words[first:end]))
            if not found.spoken or spoken.startswith(found.spoken + " ", offset):
                spans[kept:] = [found]
                starts[kept + 1 :] = [(end, offset + len(found.spoken) + bool(found.spoken))]
                break
        else:
            return []
    return [found for found in spans if found.spoken]
