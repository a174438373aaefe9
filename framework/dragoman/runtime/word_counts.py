"""How many training dialogs hold each word. For a model of format 1, these are lower bounds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.concepts.trained import Concepts
from dragoman.corpus.word_counts import WordCounts, words_in
from dragoman.memory.memory import TranslationMemory
from dragoman.ngram import EOS
from dragoman.ngram.bank import Bank


def word_counts(
    phrasebooks: Sequence[Concepts],
    lms: DialogLMs | None,
    memory: TranslationMemory | None,
    configs: Mapping[str, Any],
) -> WordCounts:
    """Return each word's count in the training data: in the corpus that has it most often.

    A word that only the translation memory's files have counts once for each of their segments.
    """
    parts = [concept_counts(each) for each in phrasebooks]
    parts += [dialog_counts(lms, configs)] if lms else []
    counts: dict[str, int] = {}
    for part in parts:
        counts |= {word: max(n, counts.get(word, 0)) for word, n in part.words.items()}
    return WordCounts((memory.word_counts.words if memory else {}) | counts, {})


def lacks_counts(lms: DialogLMs | None, concepts: Concepts | None) -> bool:
    """Return whether the model's dialog LMs or concepts were stored without word counts."""
    components = lms, concepts and concepts.found
    return any(component and not component.word_counts for component in components)


def concept_counts(concepts: Concepts) -> WordCounts:
    """Return the concepts' word counts. Format 1 has no dialog ids, so all its words are rare."""
    if concepts.found.word_counts:
        return concepts.found.word_counts
    inventory = concepts.matcher.inventory
    return WordCounts.all_rare([*inventory.texts, *(c.canonical or "" for c in inventory.concepts)])


def dialog_counts(lms: DialogLMs, configs: Mapping[str, Any]) -> WordCounts:
    """Return the dialog LMs' word counts, or for format 1 a lower bound on each.

    The bound is the number of sub-domains that have the word. It holds only if the clusterer gives
    each dialog one sub-domain, and its copies the same one, as the default does. There is no bound
    for a speaker's name.
    """
    if lms.word_counts:
        return lms.word_counts
    disjoint = configs["dialog_lm"]["clusterer"]["name"] == "spkmeans"
    counts: dict[str, int] = {}
    for lang, vocabulary in lms.lexicon.vocabularies.items():
        bank, subdomains = lms.banks[lang], np.zeros(len(vocabulary), int)
        if disjoint and isinstance(bank, Bank):
            # Row 1 + w has an entry for each sub-domain whose text holds word w.
            subdomains = np.diff(bank.probabilities.indptr)[1 : 1 + len(vocabulary)]
        for token, n in list(zip(vocabulary.words, subdomains.tolist(), strict=True))[EOS + 1 :]:
            for word in words_in(token):
                counts[word] = max(counts.get(word, 1), n)
    return WordCounts(counts, speakers={})
