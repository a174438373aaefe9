"""What reviewers have decided. It names concepts by their text, which outlasts retraining."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from dragoman.concepts.inventory import OUTLIER, Concept, Inventory
from dragoman.stored import Stored


@dataclass(eq=False)
class Decided(Stored, tag="decided_concept"):
    """A concept that a reviewer has edited. It keeps its members, however they are clustered."""

    concept: Concept  # its paraphrases are those of the corpus
    names: list[str]  # each representative that it has had, which an older sheet may call it by
    members: list[str]
    vouched: dict[str, bool] = field(default_factory=dict)  # paraphrases added, or struck out
    merged_into: str | None = None
    added: bool = False  # whether a reviewer wrote the row, which then depends on no corpus


@dataclass
class Decisions(Stored, tag="decisions"):
    concepts: list[Decided] = field(default_factory=list)
    placed: dict[str, str | None] = field(default_factory=dict)  # text → concept, or set aside
    # The rows of each phrasebook that was handed out: origin → number → representative.
    handouts: dict[str, dict[str, str]] = field(default_factory=dict)

    def record_handout(self, origin: str, inventory: Inventory) -> None:
        """Records the rows of the phrasebook that is written for `inventory`."""
        self.handouts[origin] = {str(n): c.wording for n, c in inventory.live().items()}

    def find(self, name: str | None) -> Decided | None:
        """The concept with this representative, or else the one that had it."""
        having = [decided for decided in self.concepts if name in decided.names]
        return min(having, key=lambda decided: decided.concept.wording != name, default=None)

    def chain(self, name: str | None) -> list[Decided]:
        """The named concept, and each that it was merged into in turn."""
        chain: list[Decided] = []
        while (decided := self.find(name)) and decided not in chain:
            chain.append(decided)
            name = decided.merged_into
        return chain

    def texts(self) -> set[str]:
        """Every source text that the decisions name."""
        named = ([*d.names, *d.members, *d.vouched, *d.concept.paraphrases] for d in self.concepts)
        return {text for texts in named for text in texts} | self.placed.keys()

    def corpus_texts(self) -> set[str]:
        """Those of them that a corpus gave, and no reviewer wrote."""
        written: set[str] = set()
        for d in self.concepts:
            written.update(d.names[not d.added :], filter(d.vouched.get, d.vouched))
        return self.texts() - written

    def apply(self, found: Inventory) -> Inventory:
        """An edited concept takes its members, and every cluster whose representative is one."""
        if not (self.concepts or self.placed):
            return found
        ends = {
            d: self.chain(d.merged_into)[-1] if self.find(d.merged_into) else d
            for d in self.concepts
        }
        placed = {text: ends.get(self.find(name)) for text, name in self.placed.items()}  # type: ignore[arg-type]
        live = {concept.wording: (number, concept) for number, concept in found.live().items()}
        kept = {d: _refreshed(d, live, found) for d in self.concepts if ends[d] is d}
        for decided, end in ends.items():
            if end is not decided and end in kept:
                merged = _refreshed(decided, live, found)
                kept[end].paraphrases += [merged.wording, *merged.paraphrases]
        owner: dict[str, Decided | None] = {t: ends[d] for d in self.concepts for t in d.members}
        for decided, concept in kept.items():
            concept.paraphrases = [
                text
                for text in dict.fromkeys(concept.paraphrases)
                if decided.vouched.get(text, True) and placed.get(text, decided) is decided
            ]
            owner |= dict.fromkeys(concept.paraphrases, decided)
        owner |= placed | {concept.wording: decided for decided, concept in kept.items()}

        concepts, numbers = list(found.concepts), {}
        renumber = np.append(np.arange(len(concepts)), OUTLIER)
        for decided, concept in kept.items():
            own = [live.pop(name)[0] for name in decided.names if name in live]
            numbers[decided] = number = own[0] if own else len(concepts)
            concepts[number : number + 1] = [concept]
            renumber[own] = number
        number_of = {text: numbers.get(d, OUTLIER) for text, d in owner.items()}  # type: ignore[arg-type]
        for wording in list(live):
            if number_of.get(wording, OUTLIER) != OUTLIER:
                renumber[live.pop(wording)[0]] = number_of[wording]

        named = {text for c in kept.values() for text in [c.wording, *c.paraphrases]}
        texts = found.texts + sorted(named.difference(found.texts))
        before = renumber[found.concept_of].tolist() + [OUTLIER] * (len(texts) - len(found.texts))
        after = [number_of.get(text, concept) for text, concept in zip(texts, before, strict=True)]
        reviewed = replace(found, texts=texts, concept_of=np.array(after), concepts=concepts)
        members = reviewed.members()
        for wording, (number, concept) in live.items():
            if wording in owner and number in members:  # a reviewer has set it aside
                concepts[number] = Concept(members[number].most_common(1)[0][0])
            else:
                staying = [text for text in concept.paraphrases if text not in owner]
                concepts[number] = replace(concept, paraphrases=staying)
        return reviewed


def _refreshed(decided: Decided, live: dict[str, tuple[int, Concept]], found: Inventory) -> Concept:
    """The concept with its reviewers' paraphrases. What no reviewer decided follows the corpus."""
    concept = decided.concept
    canonical = concept.canonical
    if not concept.translated and concept.wording in live:
        canonical = live[concept.wording][1].canonical
    elif not concept.translated and concept.wording in found.problems:
        canonical = None
    sound = [text for text in concept.paraphrases if text not in found.problems]
    paraphrases = [text for text in [*sound, *decided.vouched] if decided.vouched.get(text, True)]
    return replace(concept, canonical=canonical, paraphrases=paraphrases)
