"""A model's counts of dialogs by word. For a model of format 1, which has none: lower bounds."""

import numpy as np

from dragoman.concepts.trained import Concepts
from dragoman.model import Model
from dragoman.ngram.bank import Bank
from dragoman.ngram.text import EOS
from dragoman.privacy import WordCounts, words_in


def lacks_counts(model: Model) -> bool:
    halves = model.dialog_lms, model.concepts and model.concepts.found
    return any(half and not half.word_counts for half in halves)


def concept_counts(concepts: Concepts) -> WordCounts:
    """Format 1 does not say which rows came from one dialog, so none of its words is common."""
    if concepts.found.word_counts:
        return concepts.found.word_counts
    inventory = concepts.matcher.inventory
    return WordCounts.all_rare([*inventory.texts, *(c.canonical or "" for c in inventory.concepts)])


def dialog_counts(model: Model) -> WordCounts:
    """In format 1, a word is in at least as many dialogs as there are sub-domains that have it.

    That takes a clusterer which gives each dialog one sub-domain, and its copies the same one. The
    default clusterer does. Nothing bounds the dialogs of a speaker's name.
    """
    lms = model.lms
    if lms.word_counts:
        return lms.word_counts
    disjoint = model.configs["dialog_lm"]["clusterer"]["name"] == "spkmeans"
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
