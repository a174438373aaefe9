"""Array types, and the few operations that treat dense and sparse rows alike."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = "scipy.sparse.csr_array"
Vectors: TypeAlias = "Floats | scipy.sparse.csr_array"

__all__ = [
    "Floats",
    "Ints",
    "Mask",
    "Sparse",
    "Vectors",
    "blocks",
    "dense",
    "distinct",
    "mean_directions",
    "offsets",
    "one_hot",
    "row_norms",
    "softmax",
    "unit_rows",
]

_ROUNDING = 1e-5  # of the projection of a unit row in float32
_BLOCK = 1 << 22  # entries of a table computed at a time


def blocks(rows: int, columns: int, entries: int | None = None) -> Iterator[slice]:
    """Slice a table's rows into blocks of about `entries` entries."""
    step = max((entries or _BLOCK) // max(columns, 1), 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def dense(rows: Vectors) -> Floats:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def row_norms(rows: Vectors) -> Floats:
    return np.sqrt((rows * rows).sum(axis=1))


def unit_rows(rows: Vectors) -> Vectors:
    """Scale each row to unit length. A zero row stays zero, and sparse rows stay sparse."""
    norms = row_norms(rows)
    scale = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    if isinstance(rows, np.ndarray):
        return rows * scale[:, None]
    data = rows.data * np.repeat(scale, np.diff(rows.indptr))
    return scipy.sparse.csr_array((data, rows.indices, rows.indptr), shape=rows.shape)


def distinct(vectors: Vectors) -> tuple[Ints, Ints]:
    """Return where each distinct non-zero row first occurs, and which each row is, or else −1.

    Rows that differ only by rounding are one, as a few random projections of them show.
    """
    probes = np.random.default_rng(0).standard_normal((4, vectors.shape[1])).T
    keys = np.zeros((vectors.shape[0], 4))
    width = vectors.shape[1] if isinstance(vectors, np.ndarray) else 1
    for block in blocks(len(keys), width):
        keys[block] = vectors[block] @ probes
    rows, which = np.flatnonzero(keys.any(axis=1)), np.full(len(keys), -1)
    rows = rows[np.argsort(keys[rows, 0], kind="stable")]
    is_new = (np.abs(np.diff(keys[rows], axis=0, prepend=np.inf)) > _ROUNDING).any(axis=1)
    which[rows] = is_new.cumsum() - 1
    return np.minimum.reduceat(rows, np.flatnonzero(is_new)), which


def hard_labels(memberships: Sparse) -> Ints:
    """Return each row's largest column, or −1 for an empty row. It undoes `one_hot`."""
    return np.where(np.diff(memberships.indptr) > 0, memberships.argmax(axis=1), -1)


def one_hot(labels: Ints, k: int) -> Sparse:
    """Turn labels [n] into memberships [n, k]. A negative label gives an empty row."""
    rows = np.flatnonzero(labels >= 0)
    ones = np.ones(len(rows), np.float32)
    return scipy.sparse.csr_array((ones, (rows, labels[rows])), shape=(len(labels), k))


def mean_directions(vectors: Vectors, memberships: Vectors) -> Floats:
    """Return centroids μ_h = s_h/‖s_h‖, where s_h = Σ_x P(h|x)·x: [n, d] and [n, k] → [k, d]."""
    return unit_rows(dense(memberships.T @ vectors))


def softmax(logits: Floats) -> Floats:
    """Take the softmax over the last axis. SciPy's is several times slower on short rows."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def offsets(lengths: Ints | list[int]) -> Ints:
    """Return where each of a run of segments starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
