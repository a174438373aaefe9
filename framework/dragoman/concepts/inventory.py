"""The concepts, and the utterances that belong to each."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from propcache.api import cached_property

from dragoman.arrays import Ints
from dragoman.corpus.validation import normalise_text
from dragoman.stored import Stored

OUTLIER = -1
_FINAL_STOPS = " .,!。！।۔"


def sentence_key(text: str) -> str:
    """Return a key that ignores case and a final stop, in which transcripts often differ."""
    return normalise_text(text).casefold().replace("’", "'").rstrip(_FINAL_STOPS) or text


def is_same_corpus(earlier: Iterable[str], later: Iterable[str]) -> bool:
    """Return whether one corpus is a version of the other: half of the smaller is in both."""
    a, b = set(map(sentence_key, earlier)), set(map(sentence_key, later))
    return 2 * len(a & b) >= min(len(a), len(b))


@dataclass
class Concept(Stored, tag="concept"):
    """A source sentence, its stored translation, and their review status."""

    wording: str  # the source sentence that the canonical translates: "representative" in a sheet
    canonical: str | None = None
    approved: bool = False
    dropped: bool = False
    paraphrases: list[str] = field(default_factory=list)  # known to mean the same as the wording
    # Whether a reviewer wrote or approved the wording and canonical. A phrasebook's origin is a
    # hash of the repr, which must stay as it is for exported workbooks to be known.
    translated: bool = field(default=False, repr=False)
    by_machine: bool = field(default=False, repr=False)  # whether MT drafted the canonical
    answers: list[str] = field(default_factory=list, repr=False)  # other concepts' wordings

    @property
    def is_reviewed(self) -> bool:
        return self.approved or self.translated

    @property
    def is_draft(self) -> bool:
        """Whether no person has seen the canonical, which is then no better than MT."""
        return self.by_machine and not self.is_reviewed

    @property
    def is_usable(self) -> bool:
        return bool(self.canonical) and not self.dropped


@dataclass
class Inventory(Stored, tag="inventory"):
    """The concepts, and the concept of each training text.

    A concept that was merged into another keeps its number, and has no members.
    """

    texts: list[str]
    concept_of: Ints  # [texts], or OUTLIER
    concepts: list[Concept]
    problems: dict[str, str] = field(default_factory=dict)  # by text: why it has no translation
    disputed: list[str] = field(default_factory=list)  # those of them whose translations conflict

    def members(self) -> dict[int, Counter[str]]:
        """Count each concept's texts, and the outliers'."""
        members: dict[int, Counter[str]] = {}
        for text, concept in zip(self.texts, self.concept_of.tolist(), strict=True):
            members.setdefault(concept, Counter())[text] += 1
        return dict(sorted(members.items()))

    def nonempty(self) -> dict[int, Concept]:
        """Return the concepts that have members, by number."""
        return {n: self.concepts[n] for n in self.members() if n != OUTLIER}

    def canonicals(self) -> dict[str, str]:
        """Map each wording and paraphrase to its canonical, where it has one."""
        concepts = self.concepts
        return {
            t: c.canonical for c in concepts if c.canonical for t in [c.wording, *c.paraphrases]
        }

    def is_within(self, texts: Iterable[str]) -> bool:
        """Return whether the texts have every sentence of this inventory, or a variant of it."""
        return {sentence_key(text) for text in self.texts if text} <= set(map(sentence_key, texts))

    def allows(self, text: str, concept: Concept) -> bool:
        """Return whether `concept` may translate `text`. A disputed text needs a review."""
        key = sentence_key(text)
        if key not in self._disputed or concept.translated:
            return True
        # A corpus never makes a disputed text a paraphrase, so a reviewer did.
        return any(sentence_key(paraphrase) == key for paraphrase in concept.paraphrases)

    @cached_property
    def _disputed(self) -> set[str]:
        return set(map(sentence_key, self.disputed))
