from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from dragoman_plugins.clusterers.spkmeans import SphericalKMeans

forms = pytest.mark.parametrize("form", [np.asarray, csr_array])


def blobs(n, d, k, noise):
    rng = np.random.default_rng(0)
    truth = rng.integers(k, size=n)
    points = rng.normal(size=(k, d))[truth] + noise * rng.normal(size=(n, d))
    return normalize(points).astype(np.float32), truth


def sums(points, labels):
    return np.array([points[labels == h].sum(axis=0) for h in range(labels.max() + 1)])


@forms
@pytest.mark.parametrize("n", [300, 25_000])  # the larger starts from a sample
def test_recovers_planted_clusters(context, form, n):
    points, truth = blobs(n, 20, 30, noise=0.1)
    assert adjusted_rand_score(truth, SphericalKMeans().cluster(form(points), 30, context)) == 1


@forms
def test_converges_to_nearest_means_with_copies_counted(context, form):
    points, _ = blobs(200, 4, 5, noise=2)
    points = np.repeat(points, [40] * 10 + [1] * 190, axis=0)
    labels = SphericalKMeans(tolerance=0).cluster(form(points), 6, context)
    assert (labels == (points @ normalize(sums(points, labels)).T).argmax(axis=1)).all()


def test_objective_matches_scikit_learn(context):
    points, _ = blobs(1500, 30, 40, noise=1.5)
    ours = SphericalKMeans(restarts=3).cluster(points, 25, context)
    theirs = KMeans(25, n_init=3, random_state=0).fit_predict(points)
    cosines = [np.linalg.norm(sums(points, labels), axis=1).sum() for labels in (ours, theirs)]
    assert cosines[0] > 0.99 * cosines[1]


def test_the_seed_decides(context):
    points, _ = blobs(200, 10, 5, noise=3)
    runs = [SphericalKMeans().cluster(points, 9, replace(context, seed=s)) for s in (1, 1, 2)]
    assert runs[0].tolist() == runs[1].tolist() != runs[2].tolist()


@forms
@pytest.mark.parametrize("k", [1, 2, 5, 6, 7, 18])
def test_copies_and_zero_rows(context, form, k):
    points = np.tile(np.eye(6, 5, dtype=np.float32), (3, 1))
    labels = SphericalKMeans().cluster(form(points), k, context)
    assert set(labels) == set(range(min(k, 6)))
    assert (labels.reshape(3, 6) == labels[:6]).all()


@forms
@pytest.mark.parametrize("k", [10, 29, 30])
def test_no_empty_cluster_when_cosines_cannot_tell_points_apart(context, form, k):
    points = np.column_stack([np.ones(30), np.arange(30) * 1e-4]).astype(np.float32)
    assert set(SphericalKMeans().cluster(form(points), k, context)) == set(range(k))


@forms
def test_only_zero_rows(context, form):
    assert SphericalKMeans().cluster(form(np.zeros((3, 2))), 2, context).tolist() == [0, 0, 0]


@pytest.mark.parametrize("options", [{"restarts": 0}, {"iterations": 0}, {"tolerance": -1}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SphericalKMeans(**options)
