"""Truecasing, which here also restores digits and hyphens."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dragoman.speech.itn.alignment import SENTENCE_ENDS, Span
from dragoman.stored import Stored

_MAX_TOKENS = 12  # tokens in a phrase, which is enough for a telephone number
_CASED_WEIGHT = 7  # extra weight of a turn that opens with a capital


@dataclass
class Truecaser(Stored, tag="writing.forms"):
    """Each phrase's commonest written form: given the next word, the previous one, or neither."""

    usual: dict[str, str]
    beside: dict[str, str]  # only where a neighbour changes the form; see `_contexts`
    numerals: list[str]  # the tokens that are said for digits

    @classmethod
    def fit(cls, turns: Sequence[list[Span]]) -> Truecaser:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # Whoever opens a turn in lower case is likely to leave out other capitals too.
        cased = [turn for turn in turns if not turn[0].form.islower()]
        seen = _count(turns)
        seen.update({found: _CASED_WEIGHT * count for found, count in _count(cased).items()})
        for (_, spoken, _, form), count in seen.items():
            counts[spoken][form] += count
        usual = {spoken: forms.most_common(1)[0][0] for spoken, forms in counts.items()}

        local: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (before, spoken, after, form), count in seen.items():
            if len(counts[spoken]) > 1:
                for context in _contexts(before, spoken, after):
                    local[context, spoken][form] += count
        beside = {}
        for (context, spoken), forms in local.items():
            form, count = forms.most_common(1)[0]
            if count > 2 * forms[usual[spoken]] + 1:
                beside[context] = form

        apart: Counter[str] = Counter()
        for (_, spoken, after, _), count in seen.items():
            apart[f"{spoken} {after}"] += count
        varied = {spoken for (context, spoken) in local if context in beside}
        kept = {
            spoken: form
            for spoken, form in usual.items()
            if (form != spoken or spoken in varied)
            and spoken.count(" ") < _MAX_TOKENS
            # One "pick-up" must not hyphenate every "pick up".
            and counts[spoken].total() >= apart[spoken]
        }
        digits = (spoken for spoken, forms in counts.items() if any(map(str.isdecimal, forms)))
        return cls(kept, beside, sorted({token for spoken in digits for token in spoken.split()}))

    def apply(self, bare: list[Span]) -> list[Span]:
        """Join the longest known phrases, and give each span its written form."""
        numerals = set(self.numerals)
        spoken = [span.spoken for span in bare]
        # Half of a number is never put in digits: "twenty five" is not "20 5".
        inside = {n for n, pair in enumerate(pairwise(spoken), 1) if numerals.issuperset(pair)}
        written, start = [], 0
        while start < len(bare):
            span, stop = bare[start], start + 1
            for end in range(min(start + _MAX_TOKENS, len(bare)), start, -1):
                phrase = " ".join(spoken[start:end])
                if phrase in self.usual and start not in inside and end not in inside:
                    before = spoken[start - 1] if start else ""
                    after = spoken[end] if end < len(spoken) else ""
                    near = map(self.beside.get, _contexts(before, phrase, after))
                    form = next(filter(None, near), self.usual[phrase])
                    span, stop = Span(phrase, form, bare[end - 1].mark), end
                    break
            written.append(span)
            start = stop
        return written


def _contexts(before: str, spoken: str, after: str) -> tuple[str, str]:
    return f"\t{spoken}\t{after.partition(' ')[0]}", f"{before.rpartition(' ')[2]}\t{spoken}\t"


def _count(turns: Sequence[list[Span]]) -> Counter[tuple[str, str, str, str]]:
    return Counter(found for turn in turns for found in _observations(turn))


def _observations(turn: list[Span]) -> Iterator[tuple[str, str, str, str]]:
    """Yield (before, spoken, after, form) for each span, without sentence-initial capitals."""
    spoken = ["", *(span.spoken for span in turn), ""]
    opens = True
    for before, span, after in zip(spoken, turn, spoken[2:], strict=False):
        if not opens:
            yield before, span.spoken, after, span.form
        elif span.form.lower() != span.spoken:
            form = span.form.lower() if span.form[1:].islower() else span.form
            yield before, span.spoken, after, form
        opens = span.mark in SENTENCE_ENDS
