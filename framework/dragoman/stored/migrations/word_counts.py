"""Gives a model that was trained in format 1, which had no word counts, a lower bound on each."""

import numpy as np

from dragoman.corpus.word_counts import WordCounts, words_in
from dragoman.ngram import EOS
from dragoman.stored.packing import Fields, built


def add_word_counts(model: Fields) -> None:
    lms, concepts = model["dialog_lms"], model["concepts"]
    if lms and not lms.fields.get("word_counts"):
        clusterer = model["configs"]["dialog_lm"]["clusterer"]["name"]
        counts = _subdomains_with_each_word(lms.fields, are_disjoint=clusterer == "spkmeans")
        lms.fields["word_counts"] = WordCounts(counts, {}, are_lower_bounds=True)
    if concepts and not concepts.fields["found"].fields.get("word_counts"):
        # There are no dialog ids, so every word is rare.
        inventory = built(concepts.fields["matcher"].fields["inventory"])
        texts = [*inventory.texts, *(concept.canonical or "" for concept in inventory.concepts)]
        counts = WordCounts.all_rare(texts).words
        concepts.fields["found"].fields["word_counts"] = WordCounts(counts, {}, True)


def _subdomains_with_each_word(lms: Fields, are_disjoint: bool) -> dict[str, int]:
    """Count the sub-domains that have each word, or give 1 where that bounds nothing.

    It bounds the word's dialogs only if the clusterer gives each dialog one sub-domain, and its
    copies the same one, as the default does.
    """
    counts: dict[str, int] = {}
    for lang, vocabulary in lms["lexicon"].fields["vocabularies"].items():
        tokens, bank = vocabulary.fields["words"], lms["banks"][lang]
        subdomains = np.zeros(len(tokens), int)
        if are_disjoint and bank.tag == "bank":
            # Row 1 + w has an entry for each sub-domain whose text holds word w.
            subdomains = np.diff(bank.fields["probabilities"].indptr)[1 : 1 + len(tokens)]
        for token, n in list(zip(tokens, subdomains.tolist(), strict=True))[EOS + 1 :]:
            for word in words_in(token):
                counts[word] = max(counts.get(word, 1), n)
    return counts
