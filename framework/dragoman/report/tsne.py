"""t-SNE, which embeds a distance matrix in the plane."""

import numpy as np

from dragoman.arrays import Floats, blocks

STEPS = 300
EARLY_STEPS = 80
EXAGGERATION = 4, 1.2  # in the early steps, and after; a little keeps groups compact
BLOCK = 30_000  # entries: few enough for the cache, and for BLAS to start no threads


def tsne(distances: Floats, perplexity: float, seed: int) -> Floats:
    """Embed distances [n, n] as points [n, 2] by exact t-SNE (van der Maaten and Hinton, 2008).

    Descends KL(P‖Q), where q_ij = w_ij/Σw and w_ij = 1/(1 + ‖y_i − y_j‖²). The gradient for y_i is
    4 Σ_j (p_ij − q_ij)·w_ij·(y_i − y_j).
    """
    n = len(distances)
    y = np.random.default_rng(seed).normal(0, 1e-2, (n, 2)).astype(np.float32)
    if n < 3:
        return y
    p = neighbour_probabilities(distances, perplexity)
    p = (p + p.T) / (2 * n)
    velocity, gains = np.zeros_like(y), np.ones_like(y)
    for step in range(STEPS):
        early = step < EARLY_STEPS
        gradient = _gradient(p, y, EXAGGERATION[not early])
        gains = np.where(gradient * velocity < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
        velocity = (0.5 if early else 0.8) * velocity - n / 2 * gains * gradient
        y += velocity
        y -= y.mean(axis=0)
        if early:  # exaggeration can shrink a small sample until single precision loses it
            y *= max(1e-2 / max(float(y.std()), 1e-20), 1)
    return y @ np.linalg.svd(y, full_matrices=False).Vh.T  # the longer side lies flat


def _gradient(p: Floats, y: Floats, exaggeration: float) -> Floats:
    """Return the gradient [n, 2] over 4 × `exaggeration`, so one learning rate fits all steps."""
    n = len(y)
    ones, squares = np.ones((n, 1), np.float32), (y * y).sum(axis=1, keepdims=True)
    # Their product is 1 + ‖y_i‖² + ‖y_j‖² − 2 y_i·y_j.
    left, right = np.hstack([-2 * y, squares + 1, ones]), np.hstack([y, ones, squares]).T.copy()
    points = np.hstack([y, ones])
    attraction, repulsion = np.empty_like(points), np.empty_like(points)
    total = -float(n)  # leaves out the diagonal, where w_ii = 1
    for rows in blocks(n, n, BLOCK):
        w = 1 / (left[rows] @ right)
        total += float(w.sum())
        attraction[rows], repulsion[rows] = (p[rows] * w) @ points, (w * w) @ points
    sums = attraction - repulsion / (exaggeration * total)
    return sums[:, 2:] * y - sums[:, :2]


def neighbour_probabilities(distances: Floats, perplexity: float) -> Floats:
    """Return p(j|i) ∝ exp(−β_i·d_ij) over each item's nearest neighbours, as [n, n].

    Each β_i is found by bisection, so that row i has the given perplexity.
    """
    n = len(distances)
    others = np.where(np.eye(n, dtype=bool), np.inf, distances.astype(np.float32))
    count = min(int(3 * perplexity), n - 1)
    nearest = np.argpartition(others, count - 1, axis=1)[:, :count]
    gaps = np.take_along_axis(others, nearest, axis=1).astype(float)
    gaps -= gaps.min(axis=1, keepdims=True)
    gaps /= np.maximum(gaps.max(axis=1, keepdims=True), 1e-12)
    log_beta = np.zeros((n, 1))
    for move in 8 * 0.5 ** np.arange(16):
        energies = np.exp(log_beta) * gaps
        weights = np.exp(-energies)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energies).sum(axis=1, keepdims=True) / total
        log_beta += np.where(entropy > np.log(perplexity), move, -move)
    p = np.zeros((n, n), np.float32)
    np.put_along_axis(p, nearest, weights / total, axis=1)
    return p
