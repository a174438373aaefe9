"""Finds the words that stand out in each sub-domain, as hot words for a recogniser."""

from __future__ import annotations

import numpy as np
import scipy

from dragoman.corpus.word_counts import MIN_DIALOGS, WordCounts, words_in
from dragoman.interfaces import Training
from dragoman.languages import Language
from dragoman.ngram import EOS

MAX_KEYWORDS = 30  # of a sub-domain


def keywords(training: Training, counts: WordCounts) -> list[dict[str, float]]:
    """Weigh word w in sub-domain c by P(w | c) · −ln P(w), in shares of the dialogs that hold it.

    Stop words are left out, and so are the words that too few dialogs hold to be shown.
    """
    text, memberships = training.text, training.subdomains().memberships
    words, stop_words = text.vocabulary.words, Language.of(training.lang).stop_words
    dialogs = np.repeat(training.dialog_of, np.diff(text.starts))
    shape = memberships.shape[0], len(words)
    held = scipy.sparse.csr_array((np.ones(len(dialogs), bool), (dialogs, text.tokens)), shape)
    frequencies = held.sum(axis=0)
    idf = np.zeros(len(words))
    for n in np.flatnonzero(frequencies >= MIN_DIALOGS).tolist():
        word = words[n]
        if n > EOS and word not in stop_words and all(map(counts.is_common, words_in(word))):
            idf[n] = np.log((shape[0] + 1) / frequencies[n])
    table, sizes = (memberships.T @ held.astype(np.float32)).tocsr(), memberships.sum(axis=0)
    found = []
    for cluster, size in enumerate(sizes):
        weights = table[[cluster]].toarray()[0] / max(size, 1e-9) * idf
        best = np.argsort(-weights, kind="stable")[:MAX_KEYWORDS]
        found.append({words[n]: round(float(weights[n]), 4) for n in best if weights[n] > 0})
    return found
