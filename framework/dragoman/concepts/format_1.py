"""The reviews of model format 1, which held whole concepts, and their migration to edits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dragoman.concepts.decisions import Decided, Decisions
from dragoman.concepts.edits import Edit, Review
from dragoman.concepts.erasure import Erasure
from dragoman.concepts.inventory import Concept, Inventory
from dragoman.concepts.phrasebook import digest
from dragoman.stored import Stored


@dataclass
class EditedConcept(Stored, tag="concept_edit"):
    concept: Concept
    members: list[str]  # its former representative first


@dataclass
class WholeReview(Stored, tag="review"):
    origin: str
    digests: list[str]  # of each saved version that was taken
    edits: list[EditedConcept]
    set_aside: list[str]


def migrate(
    found: Inventory, served: Inventory, old: Sequence[WholeReview]
) -> tuple[Decisions, list[Review]]:
    """The decisions that the reviews amount to, in their order, and each review's edits."""
    decisions, reviews = Decisions(), []
    _hand_out(served, decisions)
    for review in old:
        shown = decisions.apply(found)
        _hand_out(shown, decisions)
        rows = {concept.wording: concept for concept in shown.live().values()}
        edits = [Edit("move", "", text, None) for text in review.set_aside]
        decisions.placed |= dict.fromkeys(review.set_aside)
        for edited in review.edits:
            c = edited.concept
            # A deleted row lists its members in the sheet's order, so any of them may be its name.
            named = (text for text in edited.members if c.dropped and text in rows)
            name = next(named, edited.members[0])
            row = rows.get(name, Concept(name))
            translation = [c.wording, c.canonical, c.approved]
            translated = translation != [row.wording, row.canonical, row.approved]
            if c.dropped and not c.canonical:
                c, translated = replace(row, dropped=True), False
            edits += [Edit("translation", name, "", translation)] * translated
            edits += [Edit("drop", name, "", c.dropped)] * (c.dropped != row.dropped)
            c = replace(c, translated=translated or row.translated)
            _decide(c, [name, *edited.members], row, found, review.origin, decisions)
        reviews.append(Review(review.origin, None, edits, digests=review.digests))
    return decisions, reviews


def _hand_out(inventory: Inventory, decisions: Decisions) -> None:
    """Records the phrasebook that a run would have written for this inventory."""
    decisions.record_handout(digest([inventory.concepts, inventory.members()]), inventory)


def _decide(
    concept: Concept,
    members: list[str],
    row: Concept,
    found: Inventory,
    origin: str,
    decisions: Decisions,
) -> None:
    """The edited concept replaces each earlier one whose representative is among its members."""
    corpus, name = set(found.texts), members[0]
    taken = {*members, *concept.paraphrases}
    earlier = decisions.find(name)
    typed = [
        text
        for text in concept.paraphrases
        if (earlier and earlier.vouched.get(text))
        or (text not in row.paraphrases and (text in corpus or text not in members))
    ]
    # A row that no corpus holds is the reviewer's own, or was left by a retraining that erased it.
    is_own = name not in corpus and (
        origin in decisions.handouts or not Erasure([name], corpus).has_names
    )
    decided = Decided(
        replace(concept, paraphrases=[text for text in concept.paraphrases if text not in typed]),
        list(dict.fromkeys([*(earlier.names if earlier else []), name, concept.wording])),
        list(dict.fromkeys(members)),
        dict.fromkeys(typed, True),
        added=earlier.added if earlier else is_own,
    )
    replaced = [d for d in decisions.concepts if d is earlier or d.concept.wording in taken]
    decisions.concepts = [d for d in decisions.concepts if d not in replaced]
    for other in decisions.concepts:
        other.members = [text for text in other.members if text not in taken]
        other.vouched |= dict.fromkeys(taken & other.vouched.keys(), False)
    decisions.concepts.append(decided)
    decisions.placed = {text: n for text, n in decisions.placed.items() if text not in taken}
