import numpy as np
import pytest
import scipy
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from dragoman import arrays
from dragoman.arrays import distinct, unit_rows
from dragoman.clustering.neighbours import neighbour_graph, reduced, ward_cuts


@pytest.fixture
def points(monkeypatch):
    monkeypatch.setattr(arrays, "_BLOCK", 1000)
    return unit_rows(np.random.default_rng(0).normal(size=(150, 8)))


@pytest.mark.parametrize("k", [1, 2, 17, 149, 150])
def test_ward_matches_scipy(points, k):
    expected = fcluster(linkage(points, "ward"), k, "maxclust")
    assert adjusted_rand_score(expected, next(ward_cuts(points, [k]))) == 1


def test_ward_gives_k_clusters_when_all_costs_tie():
    for tied in np.eye(12), unit_rows(np.ones((12, 3))):
        assert [len(set(labels)) for labels in ward_cuts(tied, [1, 5, 12])] == [1, 5, 12]


def test_the_graph_weighs_the_nearest_by_rank(points, monkeypatch):
    monkeypatch.setattr("dragoman.clustering.neighbours._TIE", 1e-9)
    expected = np.zeros((150, 150))
    nearest = NearestNeighbors(n_neighbors=4).fit(points).kneighbors()[1]
    np.put_along_axis(expected, nearest, np.exp(-0.75 * np.arange(4)), axis=1)
    assert neighbour_graph(points, 4).toarray() == pytest.approx((expected + expected.T) / 2)


def test_no_weight_jumps_when_two_neighbours_change_places():
    def graph(change):
        angles = np.array([0, 0.5 + change, -0.5, 2])
        return neighbour_graph(np.column_stack([np.cos(angles), np.sin(angles)]), 1).toarray()

    assert graph(1e-8) == pytest.approx(graph(-1e-8), abs=1e-3)


def test_rows_that_differ_by_rounding_are_one(points):
    rows, which = distinct(np.vstack([points, points + 1e-8, points[:1] + 1e-3]))
    assert rows[which].tolist() == [*range(150), *range(150), 300]


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_distinct_finds_copies_and_zero_rows(points, form):
    rows, which = distinct(form(np.vstack([points, np.zeros(8), points[::-1]])))
    assert sorted(rows) == list(range(150))
    assert which[150] == -1
    assert rows[which[151:]].tolist() == list(range(150))[::-1]


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_reduction_keeps_the_cosines_of_rows_of_low_rank(points, form):
    rng = np.random.default_rng(1)
    wide = unit_rows(points @ rng.normal(size=(8, 400)))
    narrow = reduced(form(wide), rng)
    assert narrow.shape == (150, 150)  # there are no more directions than rows
    np.testing.assert_allclose(narrow @ narrow.T, wide @ wide.T, atol=1e-4)
