"""Estimates how many of the corpus's utterances each row of a phrasebook would cover."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from dragoman.arrays import Vectors, dense
from dragoman.concepts.matcher import Matcher

MILESTONES = 50, 100, 200  # rows
_NEAR = 0.25  # the quantile of the held-out scores from which a wording stands for an utterance


@dataclass
class Coverage:
    """The share of the corpus's utterances that each concept covers, the largest first."""

    shares: dict[int, float]

    @classmethod
    def of(cls, matcher: Matcher, vectors: Vectors | None, size: int) -> Coverage:
        """Count the members that are as near to the wording as most are to their whole concept.

        The first `size` texts of the inventory are the corpus's. With no `vectors` for the texts,
        all members count. One of them does not, since a row would cover itself even if nobody
        ever said it again.
        """
        inventory, counts = matcher.inventory, {}
        least = np.quantile(matcher.held_out, _NEAR) - 1e-5
        row_of = {text: row for row, text in enumerate(inventory.texts)}
        for number, concept in inventory.nonempty().items():
            rows = np.flatnonzero(inventory.concept_of[:size] == number)
            count = len(rows)
            if vectors is not None and concept.wording in row_of:
                cosines = dense(vectors[rows] @ vectors[[row_of[concept.wording]]].T).ravel()
                count = int((cosines >= least).sum())
            counts[number] = 0 if concept.dropped else max(count - 1, 0), len(rows)
        order = sorted(counts, key=counts.__getitem__, reverse=True)
        return cls({number: counts[number][0] / size for number in order})

    def milestones(self) -> dict[int, float]:
        """Give the share that the first 50, 100 and 200 rows cover, and that all do."""
        totals = [0.0, *accumulate(self.shares.values())]
        rows = [*(n for n in MILESTONES if n < len(self.shares)), len(self.shares)]
        return {n: totals[n] for n in rows}

    def __str__(self) -> str:
        *some, (rows, whole) = self.milestones().items()
        parts = [f"the first {n} cover {share:.0%}" for n, share in some]
        firsts = f" Of those rows, {', '.join(parts)}." if parts else ""
        return f"The phrasebook's {rows:,} rows cover {whole:.0%} of the training text.{firsts}"
