"""Compares the listed words of two texts: units, comparisons, negation, opposites and terms."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations

from dragoman.languages.patterns import Mention, Strength
from dragoman.verification.analysis import Analysis
from dragoman.verification.drugs import drugs
from dragoman.verification.mismatch import Kind, Mismatch, substituted
from dragoman.verification.numbers import DOSE_UNITS
from dragoman.verification.quantities import quantities

_SECTIONS: tuple[Kind, ...] = "unit", "currency", "comparison", "negation", "opposite", "term"
_NOT = "not"


def compare_terms(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Require a counterpart for each required word, where the other language lists its sense."""
    for section in _SECTIONS:
        missing, added = _unmatched(section, source, target), _unmatched(section, target, source)
        if missing and added:
            yield from substituted(section, [*missing.values()], [*added.values()])
            continue
        is_doubt = section not in ("comparison", "negation")
        for sense, words in missing.items():
            if target.language.lists(section, sense):
                yield Mismatch(section, words, "", is_doubt)
        for sense, words in added.items():
            if source.language.lists(section, sense):
                yield Mismatch(section, "", words, is_doubt)
    if source.language.lists("negation", _NOT) and target.language.lists("negation", _NOT):
        yield from _negations(source, target)
    yield from _opposites(source, target)
    yield from _changed_persons(source, target)
    yield from _swapped_clauses(source, target)


def _unmatched(section: str, text: Analysis, other: Analysis) -> dict[str, str]:
    """Give the required words without a counterpart, by sense: not negations or numbers' units."""
    units = {
        at
        for q in quantities(text)
        if q.unit and (q.required or q.unit.sense == "times")
        for at in q.unit.at
    }
    numbers = {value for q in quantities(other) for value in q.values}
    unmatched = []
    for m in text.of(section, Strength.REQUIRED):
        elsewhere = m.sense == _NOT or (section in ("unit", "currency") and m.at[-1] in units)
        in_digits = m.sense.startswith("month ") and int(m.sense.split()[1]) in numbers
        # A symbol that all languages share can contradict another, even where no words are listed.
        is_comparable = other.language.lists(*m.entry) or not text.language.lists(*m.entry)
        is_comparable = is_comparable or not text.tokens[m.at[0]].text.isalnum()
        if is_comparable and not (elsewhere or in_digits or m.entry in other.senses):
            unmatched.append(m)
    found: dict[str, str] = {}
    for m in _unconsumed(unmatched, text, other):
        found.setdefault(m.sense, text.quote(m.at))
    return found


def _negations(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Compare counts of negations. An unmatched weak one, such as "without", may stand in."""
    for text, other in (source, target), (target, source):
        (ours, our_weak), (theirs, their_weak) = _negators(text), _negators(other)
        ours, theirs = _unconsumed(ours, text, other), _unconsumed(theirs, other, text)
        # In most languages, all the negative words of a clause make one negation.
        is_counted = text.language.file.get("negations_add_up", False)
        fewest = len(ours) if is_counted else len({text.clause_of[m.at[0]] for m in ours})
        if fewest > len(theirs) + max(their_weak - our_weak, 0):
            words = text.quote(ours[-1].at[:1])
            yield Mismatch("negation", *((words, "") if text is source else ("", words)))


def _changed_persons(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Detect one pronoun in place of another, as in "I am allergic" for "he is allergic"."""

    def lone(text: Analysis, other: Analysis) -> list[str]:
        theirs = other.of("person")
        # Where a phrase shows whom a word means, its other senses do not count.
        settled = {m.at[0] for m in theirs if m.strength == Strength.REQUIRED}
        meant = {
            m.sense for m in theirs if m.strength == Strength.REQUIRED or m.at[0] not in settled
        }
        ours = (m for m in text.of("person", Strength.OPTIONAL) if m.sense not in meant)
        return [text.quote(m.at[:2]) for m in ours if other.language.lists(*m.entry)]

    if (missing := lone(source, target)) and (added := lone(target, source)):
        yield Mismatch("person", missing[0], added[0], doubt=True)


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
        for needed in {m.sense for m in other.of(section, Strength.REQUIRED)}:
            found = [m for m in text.of(section) if m.sense == needed]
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
    spread: dict[tuple[int, ...], dict[int, str]] = {}  # each source clause, by two that it went to
    for row in alignment.values():
        for both in combinations(sorted(row), 2):
            if (first := spread.setdefault(both, row)) is not row:
                yield Mismatch("order", ", ".join(first[clause] for clause in both))
                return
    if _NOT in shared:  # the other clause has no word that would show the exchange
        negated, to = ours[_NOT][0], theirs[_NOT][0]
        left = [words for clause, words in alignment[negated].items() if clause != to]
        if left and any(to in row for clause, row in alignment.items() if clause != negated):
            yield Mismatch("negation", f"{ours[_NOT][1]} … {left[0]}")


def _anchors(text: Analysis) -> dict[Hashable, tuple[int, str]]:
    """Give the clause and text of each number, name, drug and required word in just one clause."""
    positions: list[tuple[Hashable, int]] = [(_NOT, m.at[0]) for m in _negators(text)[0]]
    positions += drugs(text)
    if any(q.unit and q.unit.sense in DOSE_UNITS for q in quantities(text)):  # whose dose it is
        positions += [(word.text, at) for at, word in text.words if word.text.istitle()]
    positions += [(q.values, q.at) for q in quantities(text) if q.required and not q.clock]
    positions += [(q.values, q.at) for q in quantities(text) if q.unit and not q.required]
    for section in "unit", "comparison", "opposite", "term":
        minimum = Strength.OPTIONAL if section == "term" else Strength.REQUIRED
        positions += [((section, m.sense), m.at[0]) for m in text.of(section, minimum)]
    clauses: dict[Hashable, dict[int, str]] = defaultdict(dict)
    for key, at in positions:
        clauses[key][text.clause_of[at]] = text.tokens[at].text
    return {key: found.popitem() for key, found in clauses.items() if len(found) == 1}
