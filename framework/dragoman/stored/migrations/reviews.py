"""Migrates the reviews of model format 1, which held whole concepts, to edits."""

from dataclasses import replace

from dragoman.concepts.decisions import Decisions, ReviewedConcept
from dragoman.concepts.edits import Edit, Review
from dragoman.concepts.inventory import Concept, Inventory
from dragoman.languages.scripts import words
from dragoman.stored.hashes import digest
from dragoman.stored.packing import Fields, built


def reviews_as_edits(concepts: Fields) -> None:
    """Replay the old reviews in order, to get the decisions that result, and each one's edits."""
    discovered = built(concepts["found"].fields["inventory"])
    decisions, reviews = Decisions(), []
    _record_export(built(concepts["matcher"].fields["inventory"]), decisions)
    for review in (record.fields for record in concepts["reviews"]):
        shown = decisions.apply(discovered)
        _record_export(shown, decisions)
        rows = {concept.wording: concept for concept in shown.nonempty().values()}
        edits = [Edit("move", "", text, None) for text in review["set_aside"]]
        decisions.placed |= dict.fromkeys(review["set_aside"])
        for edited in review["edits"]:
            # Its former wording is the first of its members.
            c, members = built(edited.fields["concept"]), edited.fields["members"]
            # A deleted row lists its members in the sheet's order, so any of them may be its name.
            named = (text for text in members if c.dropped and text in rows)
            name = next(named, members[0])
            row = rows.get(name, Concept(name))
            translation = [c.wording, c.canonical, c.approved]
            translated = translation != [row.wording, row.canonical, row.approved]
            if c.dropped and not c.canonical:
                c, translated = replace(row, dropped=True), False
            edits += [Edit("translation", name, "", translation)] * translated
            edits += [Edit("drop", name, "", c.dropped)] * (c.dropped != row.dropped)
            c = replace(c, translated=translated or row.translated)
            _add_decision(c, [name, *members], row, discovered, review["origin"], decisions)
        reviews.append(Review(review["origin"], None, edits, digests=review["digests"]))
    concepts.update(decisions=decisions, reviews=reviews)


def _record_export(inventory: Inventory, decisions: Decisions) -> None:
    """Record the phrasebook that a format 1 run would have exported for this inventory."""
    decisions.record_export(digest([inventory.concepts, inventory.members()]), inventory)


def _has_name(text: str, corpus: set[str]) -> bool:
    """Tell whether a text has a long number, or a capitalised word, that the corpus lacks.

    Format 1 has no word counts to go by, and any unseen word would mark every row of a reviewer's.
    """
    known = {word for each in corpus for word in words(each.casefold(), numbers=True)}
    return any(
        len(word) > 2 and (word.isdigit() or (position > 0 and word[0].isupper()))
        for position, word in enumerate(words(text, numbers=True))
        if word.casefold() not in known
    )


def _add_decision(
    concept: Concept,
    members: list[str],
    row: Concept,
    discovered: Inventory,
    origin: str,
    decisions: Decisions,
) -> None:
    """Add an edited concept, in place of each earlier one whose wording is among its members."""
    corpus, name = set(discovered.texts), members[0]
    claimed = {*members, *concept.paraphrases}
    earlier = decisions.find(name)
    typed = [
        text
        for text in concept.paraphrases
        if (earlier and earlier.vouched.get(text))
        or (text not in row.paraphrases and (text in corpus or text not in members))
    ]
    # A row that no corpus holds is the reviewer's own, or was left by a retraining that erased it.
    is_own = name not in corpus and (origin in decisions.handouts or not _has_name(name, corpus))
    reviewed = ReviewedConcept(
        replace(concept, paraphrases=[text for text in concept.paraphrases if text not in typed]),
        list(dict.fromkeys([*(earlier.names if earlier else []), name, concept.wording])),
        list(dict.fromkeys(members)),
        dict.fromkeys(typed, True),
        added=earlier.added if earlier else is_own,
    )
    replaced = [d for d in decisions.concepts if d is earlier or d.concept.wording in claimed]
    decisions.concepts = [d for d in decisions.concepts if d not in replaced]
    for other in decisions.concepts:
        other.members = [text for text in other.members if text not in claimed]
        other.vouched |= dict.fromkeys(claimed & other.vouched.keys(), False)
    decisions.concepts.append(reviewed)
    decisions.placed = {text: n for text, n in decisions.placed.items() if text not in claimed}
