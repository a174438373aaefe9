"""Turns a phrasebook's approved pairs round, so that they work in the other direction too."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import distance, process

from dragoman.arrays import Floats
from dragoman.concepts.inventory import Concept, Inventory, sentence_key
from dragoman.concepts.matcher import Matcher
from dragoman.concepts.trained import Concepts

MIN_SIMILARITY = 0.75  # in spelling, of a text that is in scope


@dataclass
class SpellingRanker:
    """Scores by the characters that a text shares with each phrase, and so knows any language."""

    phrases: list[str]

    def scores(self, texts: Sequence[str]) -> Floats:
        keys, scorer = [sentence_key(text) for text in texts], distance.Indel.normalized_similarity
        return process.cdist(keys, self.phrases, scorer=scorer)


def first_mirrored(own: Concepts | None) -> int:
    """Give the number of the first mirrored concept, which follows those of `own`."""
    return len(own.matcher.inventory.concepts) if own else 0


def mirrored(book: Concepts, lang: str, own: Concepts | None) -> Matcher | None:
    """Make a matcher of the canonicals, in `lang`, that are approved in `book`.

    It leaves out what a reviewer has decided in `own`, the phrasebook of that language. And a
    canonical of two different sentences has no one way back.
    """
    inventory, first = book.matcher.inventory, first_mirrored(own)
    if not (approved := book.matcher.approved):
        return None
    concepts = [Concept("")] * (first + len(inventory.concepts))
    by_key: dict[str, dict[str, int]] = defaultdict(dict)
    for n, c in approved.items():
        concepts[first + n] = Concept(str(c.canonical), c.wording, approved=True, translated=True)
        by_key[sentence_key(str(c.canonical))][sentence_key(c.wording)] = first + n
    decided = own.decided if own else ()
    unique = (found for key, found in by_key.items() if key not in decided and len(found) == 1)
    numbers = [number for found in unique for number in found.values()]
    members = Inventory([concepts[n].wording for n in numbers], np.array(numbers, int), concepts)
    ranker = SpellingRanker([sentence_key(c.wording) for c in concepts])
    return Matcher(lang, members, ranker, np.array([MIN_SIMILARITY]), coverage=1.0)
