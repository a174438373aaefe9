"""Clustered items, as the figures see them. Nothing is computed until it is asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log

import numpy as np

from dragoman.arrays import Floats, Ints, Vectors, dense, strongest
from dragoman.pipeline import Pipeline
from dragoman.report.sections import excerpt
from dragoman.training import TrainingSet

ASIDE = -1
COUNTED = 3000  # items whose words are counted
TERMS = 8


@dataclass
class Items:
    noun: str  # "dialogs" or "utterances"
    ids: Sequence[str]
    texts: Sequence[str]  # a dialog has a line for each turn
    cluster_of: Ints  # or ASIDE
    features: Vectors  # unit vectors or, from a featurizer that gives LMs, their table
    pipeline: Pipeline
    known_terms: Sequence[list[str]] = field(default_factory=list)  # the featurizer's, by cluster

    @classmethod
    def of_dialogs(cls, whole: TrainingSet, terms: list[list[str]]) -> Items:
        found = whole.subdomains()
        cluster_of = strongest(found.memberships)
        ids, own = [dialog.id for dialog in whole.dialogs], found.features[found.lang]
        return cls("dialogs", ids, own.documents, cluster_of, own.vectors, whole.pipeline, terms)

    @cached_property
    def members(self) -> dict[int, Ints]:
        """Each cluster's rows in a seeded order: the largest first, and those set aside last."""
        shuffled = np.random.default_rng(self.pipeline.seed).permutation(len(self.cluster_of))
        rows = shuffled[np.argsort(self.cluster_of[shuffled], kind="stable")]
        clusters, starts = np.unique(self.cluster_of[rows], return_index=True)
        groups = zip(clusters.tolist(), np.split(rows, starts[1:]), strict=True)
        return dict(sorted(groups, key=lambda group: (group[0] == ASIDE, -len(group[1]))))

    def sample(self, most: int) -> Ints:
        """Rows, cluster by cluster. The clusters take turns to give one until there are enough."""
        rounds = np.concatenate([np.arange(len(rows)) for rows in self.members.values()])
        chosen = np.sort(np.argsort(rounds, kind="stable")[:most])
        return np.concatenate(list(self.members.values()))[chosen]

    def distances(self, rows: Ints) -> Floats:
        """The table that the clusterer saw or, if it took vectors, 1 − cosine."""
        if self.pipeline.featurizer.gives != "vectors":
            table = self.features[np.ix_(rows, rows)]
        elif self.pipeline.needs_table:
            table = self.pipeline.distance.table(self.features[rows])
        else:
            table = (1 - dense(self.features[rows] @ self.features[rows].T)).clip(0)
            np.fill_diagonal(table, 0)
        return np.nan_to_num(table, posinf=table[np.isfinite(table)].max())

    def central(self, cluster: int) -> Ints:
        """A cluster's rows, by rising summed distance (for vectors, 1 − cosine) to the rest."""
        rows = np.sort(self.members.get(cluster, np.empty(0, int)))
        if self.pipeline.featurizer.gives == "vectors":
            sums = -(self.features[rows] @ self.features[rows].sum(axis=0))
        else:
            sums = np.array([self.features[row, rows].sum() for row in rows])
        return rows[np.argsort(sums, kind="stable")]

    @cached_property
    def terms(self) -> dict[int, list[str]]:
        """The featurizer's, if it has any. Otherwise words, ranked by c · c/df · ln((n + 1)/df).

        Of n items, df have the word, and c of those are in the cluster.
        """
        if any(self.known_terms):
            return {h: terms[:TERMS] for h, terms in enumerate(self.known_terms)}
        rows = self.sample(COUNTED).tolist()
        everywhere: Counter[str] = Counter()
        within: dict[int, Counter[str]] = {}
        for row in rows:
            words = set(self.pipeline.tokenizer(self.texts[row]))
            everywhere.update(words)
            within.setdefault(int(self.cluster_of[row]), Counter()).update(words)
        rare = {word: log((len(rows) + 1) / df) / df for word, df in everywhere.items()}
        return {
            h: [word for _, word in sorted((-c * c * rare[w], w) for w, c in found.items())[:TERMS]]
            for h, found in within.items()
            if h != ASIDE
        }

    def name(self, cluster: int, terms: int = 3) -> str:
        if cluster == ASIDE:
            return "set aside"
        return ", ".join(excerpt(term, 24) for term in self.terms.get(cluster, [])[:terms])

    def quote(self, row: int) -> str:
        """The item's first line of those with the most of its cluster's top terms."""
        terms = set(self.terms.get(int(self.cluster_of[row]), ()))
        lines = self.texts[row].split("\n")
        return excerpt(
            max(lines, key=lambda s: len(terms.intersection(self.pipeline.tokenizer(s))))
        )
