"""Discovers concepts in unlabelled utterances: clusters them, and picks each one's wording."""

from collections import Counter
from typing import Any

import numpy as np

from dragoman.arrays import (
    Floats,
    Ints,
    Mask,
    Vectors,
    dense,
    hard_labels,
    one_hot,
    row_norms,
    unit_rows,
)
from dragoman.clustering.pipeline import Pipeline
from dragoman.concepts.inventory import OUTLIER, Concept, Inventory
from dragoman.concepts.translations import CorpusTranslations
from dragoman.interfaces import Context
from dragoman.languages.fillers import is_filler

MAX_PARAPHRASES = 50
NEARLY_CENTRAL = 0.02
MIN_DEVIATIONS = 3.0
MIN_SHORTFALL = 0.4  # an outlier's affinity is also this share below the median


def discover(
    texts: list[str],
    translations: CorpusTranslations,
    features: Any,
    k: int,
    pipeline: Pipeline,
    context: Context,
    outliers: bool,
) -> Inventory:
    """Cluster `texts` into `k` concepts, and set fillers and outliers aside if `outliers` is true.

    `features` are unit vectors or, from a featurizer that gives LMs, a distance matrix.
    """
    vectors = pipeline.featurizer.gives == "vectors"
    has_text = np.array([bool(text) for text in texts])
    if outliers:
        says_more = has_text & [not is_filler(text, context.lang) for text in texts]
        has_text = says_more if says_more.any() else has_text
    memberships, _ = pipeline.cluster(features, k, context, has_text, table=not vectors)
    concept_of = np.where(has_text, hard_labels(memberships), OUTLIER)
    if outliers and vectors:
        concept_of[_outliers(features, concept_of)] = OUTLIER
    # One sentence has one concept, whatever the clusterer made of its copies.
    first: dict[str, int] = {}
    concept_of = concept_of[[first.setdefault(text, i) for i, text in enumerate(texts)]]
    used = np.unique(concept_of[concept_of != OUTLIER])
    concepts = []
    for rows in (np.flatnonzero(concept_of == number) for number in used):
        if vectors:  # the least summed distance, 1 − cosine, is the largest cosine to the sum
            centrality = features[rows] @ features[rows].sum(axis=0)
        else:
            centrality = -features[np.ix_(rows, rows)].sum(axis=1)
        members = [texts[row] for row in rows.tolist()]
        slack = NEARLY_CENTRAL if outliers and vectors else 0.0
        concepts.append(_concept(members, centrality, translations, slack))
    concept_of = np.where(concept_of == OUTLIER, OUTLIER, np.searchsorted(used, concept_of))
    return Inventory(texts, concept_of, concepts, translations.problems, translations.disputed)


def _outliers(vectors: Vectors, concept_of: Ints) -> Mask:
    """Find the items that are far from every centroid, leaving each out of its own.

    Far is three robust standard deviations (1.4826 × the median absolute deviation) below the
    median of that cosine.
    """
    rows = np.flatnonzero(concept_of != OUTLIER)
    own, members = concept_of[rows], vectors[rows]
    sums = dense(one_hot(own, own.max() + 1).T.tocsr() @ members)
    affinity = members @ unit_rows(sums).T
    length = row_norms(sums)[own]
    dot = affinity[np.arange(len(rows)), own] * length
    # For a unit x in the sum s: x·(s − x)/‖s − x‖. An item alone in its cluster gets 0.
    rest = np.sqrt(np.maximum(length**2 - 2 * dot + 1, 1e-4))
    affinity[np.arange(len(rows)), own] = (dot - 1) / rest
    best = affinity.max(axis=1)
    median = np.median(best)
    spread = MIN_DEVIATIONS * 1.4826 * np.median(np.abs(best - median))
    far = np.zeros(len(concept_of), bool)
    far[rows] = best < median - max(spread, MIN_SHORTFALL * abs(median), 1e-3)
    return far


def _concept(
    members: list[str], centrality: Floats, corpus: CorpusTranslations, slack: float
) -> Concept:
    """Build a concept whose wording is its most central member, preferring translated ones.

    A shorter member takes its place if it is less central by under the share `slack`.
    """
    translations = corpus.translations
    eligible = [i for i, text in enumerate(members) if text in translations] or range(len(members))
    best = max(eligible, key=centrality.__getitem__)
    near = (i for i in eligible if centrality[best] - centrality[i] < slack * centrality[best])
    wording = members[min(near, key=lambda i: (len(members[i]), -centrality[i]), default=best)]
    if wording not in translations:
        return Concept(wording)
    canonical = translations[wording]
    # Sentences that the corpus translates identically are paraphrases.
    counts = Counter(t for t in members if translations.get(t) == canonical and t != wording)
    paraphrases = [text for text, _ in counts.most_common(MAX_PARAPHRASES)]
    return Concept(wording, canonical, paraphrases=paraphrases)
