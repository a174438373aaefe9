import gzip
import json

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax
from scipy.stats import vonmises_fisher
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from dragoman_plugins.clusterers.spkmeans import SphericalKMeans
from dragoman_plugins.clusterers.vmf import VonMisesFisher
from dragoman_plugins.featurizers.tfidf import Tfidf


def planted(means, kappas, sizes):
    rng = np.random.default_rng(0)
    parts = zip(means, kappas, sizes, strict=True)
    points = np.vstack([vonmises_fisher(mu, kappa).rvs(n, rng) for mu, kappa, n in parts])
    return points.astype(np.float32), np.repeat(np.arange(len(sizes)), sizes)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_recovers_a_planted_mixture(context, form):
    means, kappas, sizes = np.eye(20)[:3], [15, 40, 120], [1500, 1000, 500]
    points, truth = planted(means, kappas, sizes)
    clusters = VonMisesFisher().cluster(form(points), 3, context)
    order = [clusters.memberships[truth == h].mean(axis=0).argmax() for h in range(3)]
    directions = clusters.placer.directions.T[order].astype(float)
    found, alpha = np.linalg.norm(directions, axis=1), clusters.memberships.mean(axis=0)[order]
    np.testing.assert_allclose(found, kappas, rtol=0.06)
    np.testing.assert_allclose(normalize(directions), means, atol=0.04)
    np.testing.assert_allclose(alpha, np.array(sizes) / 3000, atol=0.01)

    sphere = normalize(points.astype(float))
    fitted = map(vonmises_fisher, normalize(directions), found)
    joint = np.log(alpha) + np.transpose([part.logpdf(sphere) for part in fitted])
    np.testing.assert_allclose(clusters.placer.logits(points)[:, order], joint, atol=0.01)
    np.testing.assert_allclose(clusters.memberships[:, order], softmax(joint, axis=1), atol=0.01)


def test_close_components_do_not_collapse(context):
    points, truth = planted(normalize(np.eye(30)[:6] + 1), [900] * 6, [60] * 6)
    clusters = VonMisesFisher(kappa_start=1).cluster(points, 6, context)
    assert adjusted_rand_score(truth, clusters.memberships.argmax(axis=1)) > 0.95


def test_kappa_is_capped(context):
    points, _ = planted(np.eye(5)[:2], [500, 500], [50, 50])
    placer = VonMisesFisher(kappa_max=60).cluster(points, 2, context).placer
    np.testing.assert_allclose(np.linalg.norm(placer.directions, axis=0), 60, rtol=1e-5)


def test_zero_rows_get_the_prior(context):
    points = np.eye(3, dtype=np.float32)[[0, 0, 0, 1, 2], :2]
    memberships = VonMisesFisher().cluster(points, 2, context).memberships
    np.testing.assert_allclose(np.sort(memberships[-1]), [0.25, 0.75])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("k", [1, 2, 4])
@pytest.mark.parametrize(
    "rows", [np.zeros((4, 1)), np.ones((4, 1)), [[1], [-1], [1], [0]], np.eye(4), [[0.6, 0.8]] * 4]
)
def test_degenerate_data(context, rows, k, form):
    points = form(np.array(rows, np.float32))
    clusters = VonMisesFisher().cluster(points, k, context)
    assert clusters.memberships.shape == (4, k)
    np.testing.assert_allclose(clusters.memberships.sum(axis=1), 1)
    assert np.isfinite(clusters.placer.logits(points)).all()


def test_as_coherent_as_spkmeans_on_real_dialogs(context, shared_data):
    with gzip.open(shared_data / "sgd" / "dev.jsonl.gz") as lines:
        texts = [" ".join(turn["text"] for turn in json.loads(line)["turns"]) for line in lines]
    points = csr_array(normalize(Tfidf().fit(texts, context).encode(texts)))
    hard = np.eye(30)[SphericalKMeans().cluster(points, 30, context)]
    soft = VonMisesFisher().cluster(points, 30, context).memberships
    coherence = [np.linalg.norm(each.T @ points, axis=1).sum() for each in (hard, soft)]
    assert coherence[1] > 0.97 * coherence[0]
    assert soft.sum(axis=0).min() > 0.99


@pytest.mark.parametrize("options", [{"kappa_start": 0}, {"kappa_max": 5}, {"iterations": 0}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        VonMisesFisher(**options)
