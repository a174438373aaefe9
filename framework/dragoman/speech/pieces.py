"""Written text cut into pieces, each beside the tokens that are said for it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import regex

from dragoman.interfaces import Tokenizer

_OPENING = "\"“„«‘'([{¿¡"
_CLOSING = "\"”“»’')]}"
ENDS = frozenset(".?!。？！؟।")
_MARKS = "".join(ENDS) + ",;:，、،"
_INITIALS = regex.compile(r"\p{L}\.\p{L}$")
_LOOK_AHEAD = 3  # words that a tokenizer may read as one, such as "7:00 p. m."


class Piece(NamedTuple):
    said: str  # tokens, joined by spaces
    form: str  # as written, without the punctuation around it
    mark: str  # the punctuation after it, or ""


def cutter(tokenizer: Tokenizer) -> Callable[[str], list[Piece]]:
    """Cuts at white space, but not where the tokenizer reads across it; [] if that fails."""

    @cache
    def piece(written: str) -> Piece:
        said = " ".join(tokenizer(written))
        form = written.rstrip(_CLOSING + _MARKS)
        mark = next((sign for sign in reversed(written[len(form) :]) if sign in _MARKS), "")
        if mark and written[len(form)] == "." and _INITIALS.search(form):
            form, mark = form + ".", mark.strip(".")
        if not any(sign in form for sign in ")]}"):
            form = form.lstrip(_OPENING)
        if form != written and " ".join(tokenizer(form)) != said:
            return Piece(said, written, "")
        return Piece(said, form, mark)

    def cut(text: str) -> list[Piece]:
        words, said = text.split(), " ".join(tokenizer(text))
        pieces = [found for found in map(piece, words) if found.said]
        if " ".join([found.said for found in pieces]) == said:
            return pieces
        return _align(words, said + " ", piece)

    return cut


def _align(words: list[str], said: str, piece: Callable[[str], Piece]) -> list[Piece]:
    pieces: list[Piece] = []
    starts = [(0, 0)]  # where each piece begins, in `words` and in `said`
    while (word := starts[-1][0]) < len(words):
        # A word that is said otherwise than alone joins the words after it, or the piece before.
        for end, back in ((n + 1, b) for n in range(word, word + _LOOK_AHEAD) for b in (0, 1)):
            kept = max(len(pieces) - back, 0)
            first, offset = starts[kept]
            found = piece(" ".join(words[first:end]))
            if not found.said or said.startswith(found.said + " ", offset):
                pieces[kept:] = [found]
                starts[kept + 1 :] = [(end, offset + len(found.said) + bool(found.said))]
                break
        else:
            return []
    return [found for found in pieces if found.said]
