"""Reduces dimensions by truncated singular value decomposition."""

import numpy as np

from dragoman.arrays import Floats, Vectors


def principal_directions(rows: Vectors, dimensions: int, seed: int) -> Floats:
    """Return the leading right singular vectors: [n, d] → [d, at most `dimensions`].

    By randomised subspace iteration (Halko, Martinsson and Tropp, 2011). They are in float32,
    unless the rows are in float64.
    """
    dtype = np.result_type(rows.dtype, np.float32)
    width = min(dimensions + 10, *rows.shape)
    basis = np.random.default_rng(seed).standard_normal((rows.shape[1], width), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0].astype(dtype)
    projected = rows @ basis
    rotation = np.linalg.eigh(projected.T @ projected)[1][:, ::-1]
    return (basis @ rotation[:, :dimensions]).astype(dtype)
