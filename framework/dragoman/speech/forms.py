"""How words and phrases are written: their case, digits and hyphens."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dragoman.speech.pieces import ENDS, Piece
from dragoman.stored import Stored

_LONGEST = 12  # tokens in a phrase, which is enough for a telephone number
_CARE = 7  # extra weight of a turn that opens with a capital


@dataclass
class Forms(Stored, tag="writing.forms"):
    """The commonest form beside the next word, else beside the one before, else anywhere."""

    usual: dict[str, str]
    beside: dict[str, str]  # only where a neighbour changes the form; see `_contexts`
    numerals: list[str]  # the tokens that are said for digits

    @classmethod
    def fit(cls, turns: Sequence[list[Piece]]) -> Forms:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # Whoever opens a turn in lower case is likely to leave out other capitals too.
        careful = [turn for turn in turns if not turn[0].form.islower()]
        seen = _count(turns)
        seen.update({found: _CARE * count for found, count in _count(careful).items()})
        for (_, said, _, form), count in seen.items():
            counts[said][form] += count
        usual = {said: forms.most_common(1)[0][0] for said, forms in counts.items()}

        local: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (before, said, after, form), count in seen.items():
            if len(counts[said]) > 1:
                for context in _contexts(before, said, after):
                    local[context, said][form] += count
        beside = {}
        for (context, said), forms in local.items():
            form, count = forms.most_common(1)[0]
            if count > 2 * forms[usual[said]] + 1:
                beside[context] = form

        apart: Counter[str] = Counter()
        for (_, said, after, _), count in seen.items():
            apart[f"{said} {after}"] += count
        varied = {said for (context, said) in local if context in beside}
        kept = {
            said: form
            for said, form in usual.items()
            if (form != said or said in varied)
            and said.count(" ") < _LONGEST
            # One "pick-up" must not hyphenate every "pick up".
            and counts[said].total() >= apart[said]
        }
        digits = (said for said, forms in counts.items() if any(map(str.isdecimal, forms)))
        return cls(kept, beside, sorted({token for said in digits for token in said.split()}))

    def write(self, heard: list[Piece]) -> list[Piece]:
        """Joins the longest known phrases, and gives each piece its written form."""
        numerals = set(self.numerals)
        said = [piece.said for piece in heard]
        # Half of a number is never put in digits: "twenty five" is not "20 5".
        inside = {n for n, pair in enumerate(pairwise(said), 1) if numerals.issuperset(pair)}
        written, start = [], 0
        while start < len(heard):
            piece, stop = heard[start], start + 1
            for end in range(min(start + _LONGEST, len(heard)), start, -1):
                phrase = " ".join(said[start:end])
                if phrase in self.usual and start not in inside and end not in inside:
                    before, after = said[start - 1] if start else "", "".join(said[end : end + 1])
                    near = map(self.beside.get, _contexts(before, phrase, after))
                    form = next(filter(None, near), self.usual[phrase])
                    piece, stop = Piece(phrase, form, heard[end - 1].mark), end
                    break
            written.append(piece)
            start = stop
        return written


def _contexts(before: str, said: str, after: str) -> tuple[str, str]:
    return f"\t{said}\t{after.partition(' ')[0]}", f"{before.rpartition(' ')[2]}\t{said}\t"


def _count(turns: Sequence[list[Piece]]) -> Counter[tuple[str, str, str, str]]:
    return Counter(found for turn in turns for found in _evidence(turn))


def _evidence(turn: list[Piece]) -> Iterator[tuple[str, str, str, str]]:
    """Each piece between its neighbours, without the capital that opens a sentence."""
    said = ["", *(piece.said for piece in turn), ""]
    opens = True
    for before, piece, after in zip(said, turn, said[2:], strict=False):
        if not opens:
            yield before, piece.said, after, piece.form
        elif piece.form.lower() != piece.said:
            form = piece.form.lower() if piece.form[1:].islower() else piece.form
            yield before, piece.said, after, form
        opens = piece.mark in ENDS
