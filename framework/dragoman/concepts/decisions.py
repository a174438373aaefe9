"""The reviewers' decisions. They identify concepts by wording, so they outlast retraining."""

from dataclasses import dataclass, field, replace

import numpy as np

from dragoman.concepts.inventory import OUTLIER, Concept, Inventory
from dragoman.stored import Stored


@dataclass(eq=False)
class ReviewedConcept(Stored, tag="decided_concept"):
    """A concept that a reviewer has edited. It keeps its members, however they are clustered."""

    concept: Concept  # its paraphrases are those of the corpus
    names: list[str]  # each wording that it has had, since an older sheet may use any
    members: list[str]
    vouched: dict[str, bool] = field(default_factory=dict)  # paraphrase → added, or else removed
    merged_into: str | None = None
    added: bool = False  # whether a reviewer wrote the row, which then depends on no corpus


@dataclass
class Decisions(Stored, tag="decisions"):
    """The current result of all reviews, which `apply` lays over the discovered concepts."""

    concepts: list[ReviewedConcept] = field(default_factory=list)
    placed: dict[str, str | None] = field(default_factory=dict)  # moved text → concept, or None
    # The rows of each exported phrasebook: origin → concept number → wording.
    handouts: dict[str, dict[str, str]] = field(default_factory=dict)

    def record_export(self, origin: str, inventory: Inventory) -> None:
        """Record the rows of the phrasebook that is exported for `inventory`."""
        self.handouts[origin] = {str(n): c.wording for n, c in inventory.nonempty().items()}

    def find(self, name: str | None) -> ReviewedConcept | None:
        """Return the concept that has this wording, or else one that used to."""
        having = [reviewed for reviewed in self.concepts if name in reviewed.names]
        return min(having, key=lambda reviewed: reviewed.concept.wording != name, default=None)

    def chain(self, name: str | None) -> list[ReviewedConcept]:
        """Return the named concept, and then each that it was merged into."""
        chain: list[ReviewedConcept] = []
        while (reviewed := self.find(name)) and reviewed not in chain:
            chain.append(reviewed)
            name = reviewed.merged_into
        return chain

    def texts(self) -> set[str]:
        """Return every source text that the decisions mention."""
        named = ([*d.names, *d.members, *d.vouched, *d.concept.paraphrases] for d in self.concepts)
        return {text for texts in named for text in texts} | self.placed.keys()

    def corpus_texts(self) -> set[str]:
        """Return those of `texts` that came from a corpus, and not from a reviewer."""
        by_reviewers: set[str] = set()
        for d in self.concepts:
            by_reviewers.update(d.names[not d.added :], filter(d.vouched.get, d.vouched))
        return self.texts() - by_reviewers

    def apply(self, discovered: Inventory) -> Inventory:
        """Return the inventory with the decisions applied.

        A reviewed concept keeps its members, and absorbs each cluster whose wording is among them.
        """
        if not (self.concepts or self.placed):
            return discovered
        clusters = {c.wording: (number, c) for number, c in discovered.nonempty().items()}
        kept, owner = self._reviewed_concepts(clusters, discovered)

        # A reviewed concept takes the number of the first cluster with its name, or else a new one.
        concepts = list(discovered.concepts)
        numbers: dict[ReviewedConcept | None, int] = {}
        renumber = np.append(np.arange(len(concepts)), OUTLIER)
        for reviewed, concept in kept.items():
            own = [clusters.pop(name)[0] for name in reviewed.names if name in clusters]
            numbers[reviewed] = number = own[0] if own else len(concepts)
            concepts[number : number + 1] = [concept]
            renumber[own] = number
        number_of = {text: numbers.get(reviewed, OUTLIER) for text, reviewed in owner.items()}
        for wording in list(clusters):
            if number_of.get(wording, OUTLIER) != OUTLIER:
                renumber[clusters.pop(wording)[0]] = number_of[wording]

        # A text follows its cluster, unless a decision places it. The reviewers' own are added.
        named = {text for c in kept.values() for text in [c.wording, *c.paraphrases]}
        added = sorted(named.difference(discovered.texts))
        texts = discovered.texts + added
        before = renumber[discovered.concept_of].tolist() + [OUTLIER] * len(added)
        after = [number_of.get(text, concept) for text, concept in zip(texts, before, strict=True)]
        result = replace(discovered, texts=texts, concept_of=np.array(after), concepts=concepts)

        # The clusters that nobody has reviewed lose the texts that went elsewhere.
        members = result.members()
        for wording, (number, concept) in clusters.items():
            if wording in owner and number in members:  # a reviewer has set it aside
                concepts[number] = Concept(members[number].most_common(1)[0][0])
            else:
                staying = [text for text in concept.paraphrases if text not in owner]
                concepts[number] = replace(concept, paraphrases=staying)
        for number, concept in enumerate(concepts):
            if concept.answers:
                concepts[number] = replace(concept, answers=self._wordings(concept.answers))
        return result

    def _wordings(self, names: list[str]) -> list[str]:
        """Return the wordings that the named concepts have now, after any merges."""
        chains = ((name, self.chain(name)) for name in names)
        return [*dict.fromkeys(c[-1].concept.wording if c else name for name, c in chains)]

    def _reviewed_concepts(
        self, clusters: dict[str, tuple[int, Concept]], discovered: Inventory
    ) -> tuple[dict[ReviewedConcept, Concept], dict[str, ReviewedConcept | None]]:
        """Return the concepts that are left after merges, and the one that owns each decided text.

        A text that was set aside has None.
        """
        target_of = {d: self._merge_target(d) for d in self.concepts}
        placed = {
            text: target_of[found] if (found := self.find(name)) else None
            for text, name in self.placed.items()
        }
        kept = {d: _refreshed(d, clusters, discovered) for d in self.concepts if target_of[d] is d}
        for reviewed, target in target_of.items():
            if target is not reviewed and target in kept:
                merged = _refreshed(reviewed, clusters, discovered)
                kept[target].paraphrases += [merged.wording, *merged.paraphrases]

        # Later claims win: members, paraphrases, moves, and then wordings.
        owner: dict[str, ReviewedConcept | None]
        owner = {text: target_of[d] for d in self.concepts for text in d.members}
        for reviewed, concept in kept.items():
            concept.paraphrases = [
                text
                for text in dict.fromkeys(concept.paraphrases)
                if reviewed.vouched.get(text, True) and placed.get(text, reviewed) is reviewed
            ]
            owner |= dict.fromkeys(concept.paraphrases, reviewed)
        owner |= placed | {concept.wording: reviewed for reviewed, concept in kept.items()}
        return kept, owner

    def _merge_target(self, reviewed: ReviewedConcept) -> ReviewedConcept:
        chain = self.chain(reviewed.merged_into)
        return chain[-1] if chain else reviewed


def _refreshed(
    reviewed: ReviewedConcept, clusters: dict[str, tuple[int, Concept]], discovered: Inventory
) -> Concept:
    """Return a concept with the reviewers' paraphrases, and the corpus's values otherwise."""
    concept = reviewed.concept
    canonical = concept.canonical
    if not concept.translated and concept.wording in clusters:
        found = clusters[concept.wording][1]
        canonical, concept = found.canonical, replace(concept, by_machine=found.by_machine)
    elif not concept.translated and concept.wording in discovered.problems:
        canonical = None
    valid = [text for text in concept.paraphrases if text not in discovered.problems]
    paraphrases = [text for text in [*valid, *reviewed.vouched] if reviewed.vouched.get(text, True)]
    return replace(concept, canonical=canonical, paraphrases=paraphrases)
