"""Wraps any estimator with scikit-learn's API. It serves only in training, and is never stored."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, Vectors, dense, distinct, unit_rows
from dragoman.clustering import principal_directions
from dragoman.errors import DragomanError
from dragoman.interfaces import Context
from dragoman.progress import tell
from dragoman_plugins.clusterers.estimators import find, make, size_parameter
from dragoman_plugins.options import check_at_least

# A covariance has d² entries, far more at TF-IDF's d than any cluster has items to estimate.
_COVARIANCE_DIMENSIONS = 50
_TABLE_KEYS = "metric", "affinity", "kernel"


@dataclass
class ScikitLearn:
    """Any scikit-learn clusterer or mixture, or another package's with the same API."""

    takes = "vectors"  # an instance takes a table if a parameter is "precomputed"
    fork_safe = False  # OpenMP hangs in a forked process

    estimator: str = "KMeans"  # a class in sklearn.cluster or sklearn.mixture, or a dotted path
    params: dict[str, Any] = field(default_factory=dict)  # the estimator's own
    # Reduce vectors to this many by SVD. Null keeps all, unless the estimator fits covariances.
    dimensions: int | None = None

    def __post_init__(self) -> None:
        check_at_least(1, dimensions=self.dimensions)
        self._class, self._told = find(self.estimator), False
        # The cache would not notice an edit to someone's own estimator.
        self.cacheable = self._class.__module__.startswith("sklearn.")
        make(self._class, self.params, k=2, seed=0)  # so that a mistake stops a run before any work
        if any(str(self.params.get(key)).startswith("precomputed") for key in _TABLE_KEYS):
            self.takes = "table"

    def cluster(self, data: Vectors, k: int, context: Context) -> Ints | Floats:
        """Return labels [n], with −1 for noise; or memberships, if there is a predict_proba."""
        n = data.shape[0]
        takes_k = size_parameter(self._class, self.params) is not None
        if n == 1 or (takes_k and k == 1):
            return np.zeros(n, int)
        if takes_k and len(np.unique(which := distinct(data)[1])) <= k:
            return which + 1  # many estimators fail when there is nothing left to decide
        estimator = make(self._class, self.params, k, context.seed)
        try:
            found = _fit(estimator, self._input(data, estimator, context.seed))
        except MemoryError as error:
            raise DragomanError(
                f"{self.estimator} needs more memory than is free for {n:,} items. "
                "Set clusterer.dimensions=100, or choose another estimator."
            ) from error
        except Exception as error:  # third-party code may raise anything
            raise DragomanError(
                f"{self.estimator} failed on {n:,} items: {' '.join(str(error).split())} "
                f"({type(error).__name__}). Change clusterer.params, or the estimator."
            ) from error
        if found.max() >= 0:
            return found
        if not self._told:
            self._told = True
            tell(
                f"{self.estimator} took all {n:,} items for noise, so they form one cluster. "
                "Loosen it in clusterer.params."
            )
        return np.zeros(n, int)

    def _input(self, data: Vectors, estimator: Any, seed: int) -> Vectors:
        """Copy the data to float64, in which covariances stay positive definite."""
        if self.takes == "table":
            table = np.array(data, np.float64)
            wants_similarities = "precomputed" in map(self.params.get, ("affinity", "kernel"))
            return _similarities(table) if wants_similarities else table
        fits_covariances = hasattr(estimator, "covariance_type")
        dimensions = self.dimensions or (_COVARIANCE_DIMENSIONS if fits_covariances else None)
        if dimensions and dimensions < data.shape[1]:
            data = unit_rows(data @ principal_directions(data, dimensions, seed))
        return data.astype(np.float64)


def _similarities(table: Floats) -> Floats:
    """Return exp(−d/m), where m is the median of the distances above zero: [n, n] → [n, n]."""
    return np.exp(-table / (np.median(table[table > 0]) if table.any() else 1))


def _fit(estimator: Any, data: Vectors) -> Ints | Floats:
    if not isinstance(data, np.ndarray):
        # An estimator with no tags gets dense rows, as does one whose metric refuses sparse ones.
        with suppress(AttributeError, TypeError, ValueError):
            if estimator.__sklearn_tags__().input_tags.sparse:
                indices = (part.astype(np.int32) for part in (data.indices, data.indptr))
                return _result(estimator, scipy.sparse.csr_array((data.data, *indices), data.shape))
    return _result(estimator, dense(data))


def _result(estimator: Any, data: Vectors) -> Ints | Floats:
    from sklearn.base import BiclusterMixin
    from sklearn.cluster import FeatureAgglomeration

    if isinstance(estimator, FeatureAgglomeration):  # it clusters columns
        return estimator.fit(data.T).labels_
    if isinstance(estimator, BiclusterMixin):
        return estimator.fit(data).row_labels_
    labels = np.asarray(estimator.fit_predict(data))
    if not hasattr(estimator, "predict_proba") or labels.min() < 0:
        return labels
    # A component that is no item's likeliest is one that the estimator has no use for.
    memberships = np.asarray(estimator.predict_proba(data))
    memberships = memberships[:, np.unique(memberships.argmax(axis=1))]
    return memberships / memberships.sum(axis=1, keepdims=True)
