import numpy as np
import pytest
import scipy
from sklearn.metrics import adjusted_rand_score

from dragoman.arrays import unit_rows
from dragoman_plugins.clusterers.graph import Graph


def blobs(sizes):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centres = rng.normal(size=(len(sizes), 300))
    return unit_rows(centres[labels] + rng.normal(size=(len(labels), 300))), labels


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("sizes", [[30] * 6, [5] * 40, [60, 40, 20, 10, 8], [2, 2]])
def test_it_finds_planted_clusters(sizes, form, context):
    rows, labels = blobs(sizes)
    assert adjusted_rand_score(labels, Graph().cluster(form(rows), len(sizes), context)) == 1


@pytest.mark.parametrize("limit", ["_SAMPLE", "_MAX_WARD_SAMPLE"])
def test_items_beyond_the_sample_are_placed_too(limit, context, monkeypatch):
    monkeypatch.setattr(f"dragoman_plugins.clusterers.graph.{limit}", 90)
    rows, labels = blobs([50] * 6)
    assert adjusted_rand_score(labels, Graph().cluster(rows, 6, context)) == 1


def test_copies_join_their_original_and_zero_rows_are_set_aside(context):
    rows, _ = blobs([10] * 4)
    found = Graph().cluster(np.vstack([rows, *[rows[:1]] * 99, np.zeros(300)]), 4, context)
    assert found.tolist() == [*Graph().cluster(rows, 4, context), *[found[0]] * 99, -1]


@pytest.mark.parametrize("n", [1, 2, 3, 7])
def test_every_k_gives_k_clusters(n, context):
    for rows in blobs([n])[0], np.eye(n):
        for k in range(1, n + 1):
            assert set(Graph().cluster(rows, k, context)) == set(range(k))


@pytest.mark.parametrize("rows", [np.zeros((4, 2)), np.tile([1.0, 0], (4, 1))])
def test_rows_that_are_all_alike_are_one_cluster(rows, context):
    assert Graph().cluster(rows, 3, context).tolist() == [0] * 4


def test_the_seed_fixes_the_result(context):
    rows, _ = blobs([200])
    assert np.array_equal(Graph().cluster(rows, 9, context), Graph().cluster(rows, 9, context))


@pytest.mark.parametrize("option", ["neighbours", "rounds"])
def test_a_negative_option_is_refused(option):
    with pytest.raises(ValueError, match=option):
        Graph(**{option: -1})


def test_rounding_moves_no_item(context):
    """The rows have no clusters, so that every choice is close. Some of them are copies."""
    rng = np.random.default_rng(0)
    rows = unit_rows(rng.normal(size=(600, 300)))[rng.integers(600, size=900)].astype(np.float32)
    rounded = (rows + 1e-8 * rng.normal(size=rows.shape)).astype(np.float32)
    assert (rounded != rows).any()
    first, second = (Graph().cluster(each, 40, context) for each in (rows, rounded))
    assert adjusted_rand_score(first, second) == 1
