"""The concepts and their members, as found or as a reviewer left them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from dragoman.arrays import Ints
from dragoman.stored import Stored

OUTLIER = -1


@dataclass
class Concept(Stored, tag="concept"):
    wording: str  # its representative: the source sentence that the canonical translates
    canonical: str | None = None
    approved: bool = False
    dropped: bool = False
    paraphrases: list[str] = field(default_factory=list)  # known to mean the same as the wording

    @property
    def serves(self) -> bool:
        return bool(self.canonical) and not self.dropped


@dataclass
class Edit(Stored, tag="concept_edit"):
    """A concept as a reviewer left it. Members are named by text, which outlasts retraining."""

    concept: Concept
    members: list[str]  # its former representative first


@dataclass
class Review(Stored, tag="review"):
    """All that a reviewer changed in one phrasebook."""

    origin: str  # which phrasebook, as written; a later review of the same one replaces this
    digests: list[str]  # of each saved version that has been taken
    edits: list[Edit]
    set_aside: list[str]


@dataclass
class Inventory(Stored, tag="inventory"):
    """A concept that was merged into another keeps its number, and has no members."""

    texts: list[str]
    concept_of: Ints  # [texts], or OUTLIER
    concepts: list[Concept]

    def members(self) -> dict[int, Counter[str]]:
        """Each concept's texts, and the outliers', with how often they were said."""
        members: dict[int, Counter[str]] = {}
        for text, concept in zip(self.texts, self.concept_of.tolist(), strict=True):
            members.setdefault(concept, Counter())[text] += 1
        return dict(sorted(members.items()))

    def reviewed(self, review: Review) -> Inventory:
        """An edited concept takes its members, and every cluster whose representative is one."""
        concepts, texts = list(self.concepts), list(self.texts)
        live = {self.concepts[c].wording: c for c in self.members() if c != OUTLIER}
        renumber = np.append(np.arange(len(concepts)), OUTLIER)
        owner = dict.fromkeys(review.set_aside, OUTLIER)
        for edit in review.edits:
            named = [edit.concept.wording, *edit.concept.paraphrases]
            taken = [live.pop(text) for text in [*edit.members, *named] if text in live]
            number = taken[0] if taken else len(concepts)
            concepts[number : number + 1] = [edit.concept]
            renumber[taken] = number
            owner |= dict.fromkeys([*edit.members, *named], number)
            texts += sorted(set(named).difference(texts))
        before = renumber[self.concept_of].tolist() + [OUTLIER] * (len(texts) - len(self.texts))
        after = [owner.get(text, concept) for text, concept in zip(texts, before, strict=True)]
        return replace(self, texts=texts, concept_of=np.array(after), concepts=concepts)
