"""Estimating the number of clusters, without labels."""

from __future__ import annotations

import numpy as np

from dragoman.arrays import Floats, Ints, Vectors, distinct, one_hot, unit_rows
from dragoman.clustering.neighbours import neighbour_graph, reduced, ward_cuts

_MAX_SAMPLE, _MAX_SAMPLES = 3000, 5  # rows; and samples, whose estimates are averaged
_NEIGHBOURHOOD = 2  # the size of a neighbourhood, in mean clusters
_PLATEAU = 0.05  # cuts whose silhouette is within this share of the best are averaged
_FEW = 6  # rows to a cluster, at which there may be twice as many clusters as the silhouette shows
_CLEAR = 0.9  # the silhouette, after smoothing, of clusters that do not touch
_NEARLY = 0.1  # the share of the silhouette that a finer cut may lose
_MAX_ROUNDS = 5  # where concepts shade into each other, the estimate would go on drifting down


def estimate_k(vectors: Vectors, seed: int) -> int:
    """Estimate the number of clusters of unit rows [n, d], ignoring copies and zero rows.

    The plain silhouette finds clusters of close paraphrases, and more of them the more data there
    is. So rows are first averaged with their neighbours, which hides all structure much finer than
    a neighbourhood. Neighbourhoods start small, and grow to about twice the size of the clusters
    found, until the two agree or five rounds are over.
    """
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.sort(distinct(vectors)[0]))
    starts = _MAX_SAMPLE * np.arange(np.clip(len(rows) // _MAX_SAMPLE, 1, _MAX_SAMPLES))
    samples = (vectors[rows[start : start + _MAX_SAMPLE]] for start in starts)
    return round(np.mean([_of_sample(sample, rng) for sample in samples]))


def _of_sample(vectors: Vectors, rng: np.random.Generator) -> int:
    n = vectors.shape[0]
    if n < 4:  # too few for two clusters of two
        return max(n, 1)
    points = reduced(vectors, rng)
    count, fewest, most = min(10, n // 4), 2.0, n / 2
    for _ in range(_MAX_ROUNDS):
        smoothed = _smoothed(points, count)
        k = _best_cut(points, smoothed, fewest, most)
        wanted = int(min(_NEIGHBOURHOOD * n / k, n / 4))
        if wanted <= 1.1 * count:
            break
        # A short step, so as not to leap from the concepts to the few topics that group them.
        count, fewest, most = wanted, max(k / 2, 2), min(1.6 * k, n / 2)
    return _finest(points, smoothed, k, min(k * (1 + (_FEW * k / n) ** 2), n / 2))


def _finest(points: Floats, smoothed: Floats, k: float, most: float) -> int:
    """Return the largest number from k to `most` whose cut is nearly as good as that at k.

    With a few rows to a cluster, the silhouette joins close ones. That is the worse error: a
    reviewer merges two concepts with one cell, and splits one only utterance by utterance.
    Clusters that stand clearly apart keep their own number.
    """
    ks = np.unique(np.r_[np.linspace(0.8 * k, max(most, k), 12), k].round()).astype(int)
    cuts = list(ward_cuts(smoothed, ks))
    scores, apart = (np.array([silhouette(x, cut) for cut in cuts]) for x in (points, smoothed))
    if apart.max() > _CLEAR:
        return int(ks[np.argmax(scores + apart)])
    [own] = scores[ks == round(k)]
    return int(ks[scores >= own - _NEARLY * abs(own)].max())


def _smoothed(points: Floats, count: int) -> Floats:
    """Return each row's expected position after four lazy random steps among `count` neighbours."""
    graph = neighbour_graph(points, count)
    degrees = graph.sum(axis=1)[:, None]
    for _ in range(4):
        points = (graph @ points + points / 2) / (degrees + 0.5)
    return unit_rows(points)


def _best_cut(points: Floats, smoothed: Floats, fewest: float, most: float) -> float:
    """Return the k at the middle of the silhouette's peak, over Ward's cuts of `smoothed`."""
    ks = np.unique(np.geomspace(fewest, most, 2 + int(8 * np.log(most / fewest))).round())
    cuts = ward_cuts(smoothed, map(int, ks))
    scores = np.array([silhouette(points, each) + silhouette(smoothed, each) for each in cuts])
    weights = np.maximum(scores - scores.max() + _PLATEAU * abs(scores.max()) + 1e-9, 0)
    return float(np.exp(np.average(np.log(ks), weights=weights)))


def silhouette(points: Floats, labels: Ints) -> float:
    """Return the mean of (b − a)/max(a, b) over unit rows [n, d] (Rousseeuw, 1987).

    a and b are a row's mean cosine distances to the rest of its cluster and to the nearest other
    cluster; both follow from the clusters' sums. A row that is alone scores 0.
    """
    sizes, own = np.bincount(labels).astype(np.float32), (np.arange(len(labels)), labels)
    sums = points @ (one_hot(labels, len(sizes)).T @ points).T
    inside = 1 - (sums[own] - 1) / np.maximum(sizes[labels] - 1, 1)
    sums[own] = -np.inf
    outside = 1 - (sums / sizes).max(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)
    return float(np.mean(widths * (sizes[labels] > 1)))
