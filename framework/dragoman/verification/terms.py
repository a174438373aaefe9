"""Compares the listed words of two texts: units, comparisons, negation, opposites and terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations

from dragoman.verification.analysis import Analysis
from dragoman.verification.drugs import drugs
from dragoman.verification.mismatch import Kind, Mismatch, paired
from dragoman.verification.patterns import Mention, Strength
from dragoman.verification.quantities import quantities

_SECTIONS: tuple[Kind, ...] = "unit", "currency", "comparison", "negation", "opposite", "term"
_NOT = "not"


def compare_terms(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Each required word needs a counterpart. Without `strict`, only one for another counts."""
    for section in _SECTIONS:
        lost, added = _unmatched(section, source, target), _unmatched(section, target, source)
        yield from paired(section, lost, added, strict)
    if strict:
        yield from _negations(source, target)
        yield from _opposites(source, target)
        yield from _swapped(source, target)


def _unmatched(section: str, text: Analysis, other: Analysis) -> list[str]:
    """Negations are counted, and a number's unit is compared with the number."""
    units = {q.unit.at[-1] for q in quantities(text) if q.unit and q.required}
    numbers = {value for q in quantities(other) for value in q.values}
    unmatched = []
    for m in text.of(section, Strength.REQUIRED):
        elsewhere = m.sense == _NOT or (section in ("unit", "currency") and m.at[-1] in units)
        in_digits = m.sense.startswith("month ") and int(m.sense.split()[1]) in numbers
        if not (elsewhere or in_digits or (section, m.sense) in other.senses):
            unmatched.append(m)
    found: dict[str, str] = {}
    for m in _not_spent(unmatched, text, other):
        found.setdefault(m.sense, text.quote(m.at))
    return list(found.values())


def _negations(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """A word such as "without" may stand for "not", unless it has a counterpart of its own."""
    (ours, our_weak), (theirs, their_weak) = _negators(source), _negators(target)
    ours, theirs = _not_spent(ours, source, target), _not_spent(theirs, target, source)
    if len(ours) > len(theirs) + max(their_weak - our_weak, 0):
        yield Mismatch("negation", source.quote(ours[-1].at[:1]))
    if len(theirs) > len(ours) + max(our_weak - their_weak, 0):
        yield Mismatch("negation", "", target.quote(theirs[-1].at[:1]))


def _not_spent(mentions: list[Mention], text: Analysis, other: Analysis) -> list[Mention]:
    spent = _spent(text, other) if mentions else set()
    return [m for m in mentions if m.at[0] not in spent]


def _spent(text: Analysis, other: Analysis) -> set[int]:
    """The positions of negated phrases that stand for one word of the other text, as "not any
    more" does for "stop", and "no more than" for "at most". They can stand for nothing else."""
    negators = {m.at[0] for m in _negators(text)[0]}
    spent: set[int] = set()
    for section in "opposite", "comparison":
        for needed in other.of(section, Strength.REQUIRED):
            found = [m for m in text.of(section) if m.sense == needed.sense]
            if found and all(negators.intersection(m.at) for m in found):
                spent.update(found[0].at)
    return spent


def _negators(text: Analysis) -> tuple[list[Mention], int]:
    """The words that surely negate, and how many others may."""
    found = [m for m in text.of("negation") if m.sense == _NOT]
    sure = [m for m in found if m.strength == Strength.REQUIRED]
    weak = {m.at[-1] for m in found} - {at for m in sure for at in (m.at[0], m.at[-1])}
    return sure, len(weak)


def _opposites(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """One text has only one of a pair, and the other text only the other."""
    theirs = {m.sense: m for m in target.of("opposite", Strength.OPTIONAL)}
    for sense, m in {m.sense: m for m in source.of("opposite", Strength.OPTIONAL)}.items():
        other = sense[:-1] + str(1 - int(sense[-1]))
        if (
            other in theirs
            and ("opposite", other) not in source.senses
            and ("opposite", sense) not in target.senses
        ):
            yield Mismatch("opposite", source.quote(m.at), target.quote(theirs[other].at))


def _swapped(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Two clauses that exchange parts, as "2 in the morning and 1 at night" may."""
    ours, theirs = _anchors(source), _anchors(target)
    shared = {key: ours[key] for key in ours if key in theirs}
    meeting: dict[int, dict[int, str]] = defaultdict(dict)  # source clause, target clause
    for key, (clause, words) in shared.items():
        meeting[clause][theirs[key][0]] = words
    for a, b in combinations(meeting.values(), 2):
        if len(both := sorted(a.keys() & b.keys())) > 1:
            yield Mismatch("order", ", ".join(a[clause] for clause in both))
            return
    if _NOT in shared:  # the other clause has no word that would show the exchange
        negated, to = ours[_NOT][0], theirs[_NOT][0]
        left = [words for clause, words in meeting[negated].items() if clause != to]
        if left and any(to in row for clause, row in meeting.items() if clause != negated):
            yield Mismatch("negation", f"{ours[_NOT][1]} … {left[0]}")


def _anchors(text: Analysis) -> dict[Hashable, tuple[int, str]]:
    """The clause and the words of each number, drug and required word that is in one clause."""
    places: list[tuple[Hashable, int]] = [(_NOT, m.at[0]) for m in _negators(text)[0]]
    places += [(drug, at) for drug, at in drugs(text)]
    places += [(q.values, q.at) for q in quantities(text) if q.required and not q.clock]
    places += [(q.values, q.at) for q in quantities(text) if q.unit and not q.required]
    for section in "unit", "comparison", "opposite", "term":
        required = section != "term"
        least = Strength.REQUIRED if required else Strength.OPTIONAL
        places += [((section, m.sense), m.at[0]) for m in text.of(section, least)]
    clauses: dict[Hashable, dict[int, str]] = defaultdict(dict)
    for key, at in places:
        clauses[key][text.clause_of[at]] = text.tokens[at].text
    return {key: found.popitem() for key, found in clauses.items() if len(found) == 1}
