"""Takes over the concepts of a model for another target language, without its translations."""

from __future__ import annotations

from dataclasses import replace

from dragoman.concepts.inventory import Concept, Inventory
from dragoman.concepts.trained import Concepts
from dragoman.concepts.translations import CorpusTranslations


def added_texts(shared: Concepts) -> list[str]:
    """List the sentences that reviewers have added to the corpus's."""
    return shared.matcher.inventory.texts[len(shared.found.inventory.texts) :]


def untranslated(shared: Concepts, corpus: CorpusTranslations) -> Inventory:
    """Give the shared concepts as reviewed, with this corpus's translations and no approval."""

    def stripped(concept: Concept) -> Concept:
        # Sentences that only the other language's corpus translates alike may differ in this one.
        paraphrases = concept.paraphrases if shared.decisions.find(concept.wording) else []
        canonical = corpus.translations.get(concept.wording)
        return Concept(
            concept.wording,
            canonical,
            dropped=concept.dropped,
            paraphrases=[*paraphrases],
            answers=concept.answers,
        )

    inventory = shared.matcher.inventory
    concepts = list(map(stripped, inventory.concepts))
    return replace(inventory, concepts=concepts, problems=corpus.problems, disputed=corpus.disputed)
