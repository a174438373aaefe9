import numpy as np
import pytest
import scipy
from sklearn.metrics import silhouette_score

from dragoman.arrays import unit_rows
from dragoman.clustering.estimate_k import estimate_k, silhouette


def blobs(k, size):
    rng = np.random.default_rng(k)
    centres = np.repeat(rng.normal(size=(k, 64)), size, axis=0)
    return unit_rows(centres + 0.8 * rng.normal(size=centres.shape))


@pytest.mark.parametrize(("k", "size"), [(2, 30), (3, 5), (10, 40), (60, 5), (40, 20)])
def test_it_counts_planted_clusters(k, size):
    assert estimate_k(blobs(k, size), 0) == pytest.approx(k, rel=0.25)


def test_copies_zero_rows_and_sparseness_change_nothing():
    rows = blobs(12, 10)
    padded = scipy.sparse.csr_array(np.vstack([rows, np.zeros((50, 64)), *[rows[:7]] * 30]))
    assert estimate_k(padded, 0) == estimate_k(rows, 0)


@pytest.mark.parametrize(
    ("rows", "k"),
    [(np.zeros((5, 3)), 1), (np.eye(1), 1), (np.tile(np.eye(3), (40, 1)), 3)],
)
def test_a_few_distinct_rows_are_a_concept_each(rows, k):
    assert estimate_k(rows, 0) == k


@pytest.mark.parametrize("n", range(4, 12))
def test_rows_without_structure_give_a_usable_number(n):
    assert 1 <= estimate_k(np.eye(n), 0) <= n


def test_the_silhouette_matches_scikit_learn():
    rows, labels = blobs(4, 10), np.append(np.arange(39) // 8, 5)
    expected = silhouette_score(rows, labels, metric="cosine")
    assert silhouette(rows, labels) == pytest.approx(expected, abs=1e-6)
