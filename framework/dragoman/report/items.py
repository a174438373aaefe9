"""The clustered dialogs or utterances that the figures are drawn from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np
from propcache.api import cached_property

from dragoman.adaptation.training import TrainingSet
from dragoman.arrays import Floats, Ints, Vectors, dense, hard_labels
from dragoman.clustering.pipeline import Pipeline
from dragoman.concepts.inventory import OUTLIER
from dragoman.report.sections import excerpt

TERM_SAMPLE = 3000  # items whose words are counted
MAX_TERMS = 8


@dataclass
class Items:
    """Clustered items, with their samples, distances and top terms computed on demand."""

    noun: str  # "dialogs" or "utterances"
    ids: Sequence[str]
    texts: Sequence[str]  # a dialog has a line for each turn
    cluster_of: Ints  # or ASIDE
    features: Vectors  # unit vectors or, from a featurizer that gives LMs, their distances
    pipeline: Pipeline
    featurizer_terms: Sequence[list[str]] = field(default_factory=list)  # by cluster

    @classmethod
    def of_dialogs(cls, training: TrainingSet, terms: list[list[str]]) -> Items:
        subdomains = training.subdomains()
        cluster_of = hard_labels(subdomains.memberships)
        ids, own = [dialog.id for dialog in training.dialogs], subdomains.features[subdomains.lang]
        return cls("dialogs", ids, own.documents, cluster_of, own.vectors, training.pipeline, terms)

    @cached_property
    def members(self) -> dict[int, Ints]:
        """Each cluster's rows, in a seeded order. Larger clusters come first, outliers last."""
        shuffled = np.random.default_rng(self.pipeline.seed).permutation(len(self.cluster_of))
        rows = shuffled[np.argsort(self.cluster_of[shuffled], kind="stable")]
        clusters, starts = np.unique(self.cluster_of[rows], return_index=True)
        groups = zip(clusters.tolist(), np.split(rows, starts[1:]), strict=True)
        return dict(sorted(groups, key=lambda group: (group[0] == OUTLIER, -len(group[1]))))

    def sample(self, limit: int) -> Ints:
        """Draw up to `limit` rows round-robin from the clusters. Return them grouped by cluster."""
        rounds = np.concatenate([np.arange(len(rows)) for rows in self.members.values()])
        chosen = np.sort(np.argsort(rounds, kind="stable")[:limit])
        return np.concatenate(list(self.members.values()))[chosen]

    def distances(self, rows: Ints) -> Floats:
        """Return the distance matrix [rows, rows]: the clusterer's own, or else 1 − cosine."""
        if self.pipeline.featurizer.gives != "vectors":
            table = self.features[np.ix_(rows, rows)]
        elif self.pipeline.needs_table:
            table = self.pipeline.distance.table(self.features[rows])
        else:
            table = (1 - dense(self.features[rows] @ self.features[rows].T)).clip(0)
            np.fill_diagonal(table, 0)
        return np.nan_to_num(table, posinf=table[np.isfinite(table)].max())

    def central(self, cluster: int) -> Ints:
        """Return a cluster's rows, sorted by their summed distance to its other members."""
        rows = np.sort(self.members.get(cluster, np.empty(0, int)))
        if self.pipeline.featurizer.gives == "vectors":
            sums = -(self.features[rows] @ self.features[rows].sum(axis=0))
        else:
            sums = np.array([self.features[row, rows].sum() for row in rows])
        return rows[np.argsort(sums, kind="stable")]

    @cached_property
    def terms(self) -> dict[int, list[str]]:
        """Each cluster's top terms: the featurizer's, or else words ranked by a tf-idf score.

        The score is c · c/df · ln((n + 1)/df), where df of the n items have the word, and c of
        those are in the cluster.
        """
        if any(self.featurizer_terms):
            return {h: terms[:MAX_TERMS] for h, terms in enumerate(self.featurizer_terms)}
        rows = self.sample(TERM_SAMPLE).tolist()
        frequencies: Counter[str] = Counter()
        within: dict[int, Counter[str]] = {}
        for row in rows:
            words = set(self.pipeline.tokenizer(self.texts[row]))
            frequencies.update(words)
            within.setdefault(int(self.cluster_of[row]), Counter()).update(words)
        weight = {word: log((len(rows) + 1) / df) / df for word, df in frequencies.items()}
        return {
            h: [
                word
                for _, word in sorted((-c * c * weight[w], w) for w, c in counts.items())[
                    :MAX_TERMS
                ]
            ]
            for h, counts in within.items()
            if h != OUTLIER
        }

    def name(self, cluster: int, terms: int = 3) -> str:
        if cluster == OUTLIER:
            return "set aside"
        return ", ".join(excerpt(term, 24) for term in self.terms.get(cluster, [])[:terms])

    def quote(self, row: int) -> str:
        """Return the line of an item that has the most of its cluster's top terms."""
        terms = set(self.terms.get(int(self.cluster_of[row]), ()))
        lines = self.texts[row].split("\n")
        return excerpt(
            max(lines, key=lambda s: len(terms.intersection(self.pipeline.tokenizer(s))))
        )
