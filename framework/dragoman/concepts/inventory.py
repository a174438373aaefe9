"""The concepts and their members, as found or as reviewers left them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from dragoman.arrays import Ints
from dragoman.records import plain
from dragoman.stored import Stored

OUTLIER = -1
_FINAL_STOPS = " .,!。！।۔"


def folded(text: str) -> str:
    """The text without what varies between transcripts of one sentence: case and a final stop."""
    return plain(text).casefold().replace("’", "'").rstrip(_FINAL_STOPS) or text


def is_related(earlier: Iterable[str], later: Iterable[str]) -> bool:
    """Whether one corpus is a version of the other: half of the smaller one is in both."""
    a, b = set(map(folded, earlier)), set(map(folded, later))
    return 2 * len(a & b) >= min(len(a), len(b))


@dataclass
class Concept(Stored, tag="concept"):
    wording: str  # its representative: the source sentence that the canonical translates
    canonical: str | None = None
    approved: bool = False
    dropped: bool = False
    paraphrases: list[str] = field(default_factory=list)  # known to mean the same as the wording
    # Whether a reviewer wrote or approved the wording and canonical. A phrasebook's origin is a
    # hash of the repr, which must stay as it was in format 1.
    translated: bool = field(default=False, repr=False)

    @property
    def serves(self) -> bool:
        return bool(self.canonical) and not self.dropped


@dataclass
class Inventory(Stored, tag="inventory"):
    """A concept that was merged into another keeps its number, and has no members."""

    texts: list[str]
    concept_of: Ints  # [texts], or OUTLIER
    concepts: list[Concept]
    problems: dict[str, str] = field(default_factory=dict)  # by text: why it has no translation
    disputed: list[str] = field(default_factory=list)  # those of them whose translations conflict

    def members(self) -> dict[int, Counter[str]]:
        """Each concept's texts, and the outliers', with how often they were said."""
        members: dict[int, Counter[str]] = {}
        for text, concept in zip(self.texts, self.concept_of.tolist(), strict=True):
            members.setdefault(concept, Counter())[text] += 1
        return dict(sorted(members.items()))

    def live(self) -> dict[int, Concept]:
        """The concepts that have members, by number."""
        return {n: self.concepts[n] for n in self.members() if n != OUTLIER}

    def canonicals(self) -> dict[str, str]:
        """By each wording and paraphrase that has one."""
        concepts = self.concepts
        return {
            t: c.canonical for c in concepts if c.canonical for t in [c.wording, *c.paraphrases]
        }

    def allows(self, text: str, concept: Concept) -> bool:
        """Whether `concept` may answer `text`. Only a reviewer settles conflicting translations."""
        key = folded(text)
        if key not in self._disputed or concept.translated:
            return True
        # No corpus vouches for a disputed text, so a reviewer has.
        return any(folded(paraphrase) == key for paraphrase in concept.paraphrases)

    @cached_property
    def _disputed(self) -> set[str]:
        return set(map(folded, self.disputed))
