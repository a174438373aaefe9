"""Clusters from the corpus's labels: the supervised condition."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from dragoman.arrays import Ints
from dragoman.errors import DragomanError
from dragoman.interfaces import Context


@dataclass
class ReferenceLabels:
    """One cluster for each of the corpus's own labels, whatever k is."""

    takes: ClassVar[Literal["vectors", "table", "either"]] = "either"
    fork_safe = True

    def cluster(self, data: Any, k: int, context: Context) -> Ints:
        """Number the clusters in their labels' sorted order. An unlabelled item gets −1."""
        labels = () if context.labels is None else context.labels
        names = sorted({label for label in labels if label is not None})
        if not names:
            raise DragomanError(
                "clusterer=reference needs labels, and none of the items to cluster has one. "
                "Give them a 'label', or choose another clusterer, such as clusterer=spkmeans."
            )
        numbers = {name: number for number, name in enumerate(names)}
        return np.array([-1 if label is None else numbers[label] for label in labels])
