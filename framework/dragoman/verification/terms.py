"""Compares the listed words of two texts: units, comparisons, negation, opposites and terms."""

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
    """Require a counterpart for each required word. Without `strict`, flag only substitutions."""
    for section in _SECTIONS:
        missing, added = _unmatched(section, source, target), _unmatched(section, target, source)
        yield from paired(section, missing, added, strict)
    if strict:
        yield from _negations(source, target)
        yield from _opposites(source, target)
        yield from _swapped_clauses(source, target)


def _unmatched(section: str, text: Analysis, other: Analysis) -> list[str]:
    """Return the required words without a counterpart, except negations and numbers' units."""
    units = {q.unit.at[-1] for q in quantities(text) if q.unit and q.required}
    numbers = {value for q in quantities(other) for value in q.values}
    unmatched = []
    for m in text.of(section, Strength.REQUIRED):
        elsewhere = m.sense == _NOT or (section in ("unit", "currency") and m.at[-1] in units)
        in_digits = m.sense.startswith("month ") and int(m.sense.split()[1]) in numbers
        if not (elsewhere or in_digits or (section, m.sense) in other.senses):
            unmatched.append(m)
    found: dict[str, str] = {}
    for m in _unconsumed(unmatched, text, other):
        found.setdefault(m.sense, text.quote(m.at))
    return list(found.values())


def _negations(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Compare counts of negations. An unmatched weak one, such as "without", may stand in."""
    (ours, our_weak), (theirs, their_weak) = _negators(source), _negators(target)
    ours, theirs = _unconsumed(ours, source, target), _unconsumed(theirs, target, source)
    if len(ours) > len(theirs) + max(their_weak - our_weak, 0):
        yield Mismatch("negation", source.quote(ours[-1].at[:1]))
    if len(theirs) > len(ours) + max(our_weak - their_weak, 0):
        yield Mismatch("negation", "", target.quote(theirs[-1].at[:1]))


def _unconsumed(mentions: list[Mention], text: Analysis, other: Analysis) -> list[Mention]:
    consumed = _consumed(text, other) if mentions else set()
    return [m for m in mentions if m.at[0] not in consumed]


def _consumed(text: Analysis, other: Analysis) -> set[int]:
    """Return the positions of negated phrases that translate one word of the other text.

    Examples are "not any more" for "stop", and "no more than" for "at most". Such a phrase cannot
    also be the counterpart of something else.
    """
    negators = {m.at[0] for m in _negators(text)[0]}
    consumed: set[int] = set()
    for section in "opposite", "comparison":
        for needed in other.of(section, Strength.REQUIRED):
            found = [m for m in text.of(section) if m.sense == needed.sense]
            if found and all(negators.intersection(m.at) for m in found):
                consumed.update(found[0].at)
    return consumed


def _negators(text: Analysis) -> tuple[list[Mention], int]:
    """Return the words that surely negate, and the number of weak ones that may."""
    found = [m for m in text.of("negation") if m.sense == _NOT]
    sure = [m for m in found if m.strength == Strength.REQUIRED]
    weak = {m.at[-1] for m in found} - {at for m in sure for at in (m.at[0], m.at[-1])}
    return sure, len(weak)


def _opposites(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect a word that was replaced by its antonym."""
    theirs = {m.sense: m for m in target.of("opposite", Strength.OPTIONAL)}
    for sense, m in {m.sense: m for m in source.of("opposite", Strength.OPTIONAL)}.items():
        other = sense[:-1] + str(1 - int(sense[-1]))
        if (
            other in theirs
            and ("opposite", other) not in source.senses
            and ("opposite", sense) not in target.senses
        ):
            yield Mismatch("opposite", source.quote(m.at), target.quote(theirs[other].at))


def _swapped_clauses(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect two clauses that exchanged parts, as "2 in the morning and 1 at night" may."""
    ours, theirs = _anchors(source), _anchors(target)
    shared = {key: ours[key] for key in ours if key in theirs}
    alignment: dict[int, dict[int, str]] = defaultdict(dict)  # source clause, target clause
    for key, (clause, words) in shared.items():
        alignment[clause][theirs[key][0]] = words
    for a, b in combinations(alignment.values(), 2):
        if len(both := sorted(a.keys() & b.keys())) > 1:
            yield Mismatch("order", ", ".join(a[clause] for clause in both))
            return
    if _NOT in shared:  # the other clause has no word that would show the exchange
        negated, to = ours[_NOT][0], theirs[_NOT][0]
        left = [words for clause, words in alignment[negated].items() if clause != to]
        if left and any(to in row for clause, row in alignment.items() if clause != negated):
            yield Mismatch("negation", f"{ours[_NOT][1]} … {left[0]}")


def _anchors(text: Analysis) -> dict[Hashable, tuple[int, str]]:
    """Locate each number, drug and required word that is in just one clause: (clause, text)."""
    positions: list[tuple[Hashable, int]] = [(_NOT, m.at[0]) for m in _negators(text)[0]]
    positions += drugs(text)
    positions += [(q.values, q.at) for q in quantities(text) if q.required and not q.clock]
    positions += [(q.values, q.at) for q in quantities(text) if q.unit and not q.required]
    for section in "unit", "comparison", "opposite", "term":
        minimum = Strength.OPTIONAL if section == "term" else Strength.REQUIRED
        positions += [((section, m.sense), m.at[0]) for m in text.of(section, minimum)]
    clauses: dict[Hashable, dict[int, str]] = defaultdict(dict)
    for key, at in positions:
        clauses[key][text.clause_of[at]] = text.tokens[at].text
    return {key: found.popitem() for key, found in clauses.items() if len(found) == 1}
