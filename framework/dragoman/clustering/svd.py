"""Reduces dimensions by truncated singular value decomposition."""

import numpy as np

from dragoman.arrays import Floats, Vectors


def principal_directions(rows: Vectors, dimensions: int, seed: int) -> Floats:
    """Return the leading right singular vectors: [n, d] → [d, at most `dimensions`], in float32.

    By randomised subspace iteration (Halko, Martinsson and Tropp, 2011).
    """
    width = min(dimensions + 10, *rows.shape)
    basis = np.random.default_rng(seed).standard_normal((rows.shape[1], width), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0].astype(np.float32)
    projected = rows @ basis
    rotation = np.linalg.eigh(projected.T @ projected)[1][:, ::-1]
    return (basis @ rotation[:, :dimensions]).astype(np.float32)
