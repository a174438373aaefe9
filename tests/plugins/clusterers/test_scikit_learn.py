import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.utils import all_estimators

import dragoman
from dragoman.arrays import unit_rows
from dragoman.interfaces import Context
from dragoman.registry import build
from dragoman.testing import ClustererSuite
from dragoman.testing.samples import scattered
from dragoman_plugins.clusterers.scikit_learn import ScikitLearn
from tests.samples import phrases, planted

MIXTURES = ["sklearn.mixture.GaussianMixture", "BayesianGaussianMixture"]
NAMES = [name for name, _ in all_estimators(type_filter="cluster")] + MIXTURES
TRUTH = np.arange(60) % 3
BLOBS = unit_rows(np.eye(8)[TRUTH] + 0.04 * np.random.default_rng(0).random((60, 8)))
# What suits the blobs, where scikit-learn's default does not.
PARAMS = {"OPTICS": {"min_samples": 15}, "AffinityPropagation": {"damping": 0.9}}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")


class Nearest:
    """Another package's estimator, which derives from nothing and knows only dense rows."""

    def __init__(self, n_clusters=2, skip=0):
        self.n_clusters, self.skip = n_clusters, skip

    def fit_predict(self, rows):
        assert isinstance(rows, np.ndarray)
        return (rows @ rows[self.skip :][: self.n_clusters].T).argmax(axis=1)


def labels(found):
    return found if found.ndim == 1 else found.argmax(axis=1)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("name", [*NAMES, "SpectralCoclustering", f"{__name__}.Nearest"])
def test_finds_planted_clusters(name, form, context):
    found = ScikitLearn(name, PARAMS.get(name, {})).cluster(form(BLOBS), 3, context)
    assert adjusted_rand_score(TRUTH, labels(found)) == 1


@pytest.mark.parametrize("name", NAMES)
def test_runs_from_config_alone(name):
    chosen = ["clusterer=sklearn", f"clusterer.estimator={name}"]
    dialogs = dragoman.run([*chosen, "k=3", "policy=prior", "policy.weight=0.2"], train=planted(15))
    conditions = dialogs.metrics["conditions"]
    assert conditions["adapted"]["perplexity"] < 1.1 * conditions["baseline"]["perplexity"]
    concepts = ["experiment=concepts", "featurizer=tfidf", "k=5"]
    result = dragoman.run([*concepts, *chosen], train=phrases())
    assert len(result.clusters) == len(phrases())
    assert result.model.session().translate("do you have a fever").alternatives


def test_k_the_seed_and_the_parameters_reach_the_estimator():
    rows = scattered(60).astype(float)
    for seed in 0, 1:
        found = ScikitLearn().cluster(rows, 5, Context(seed, "en", None))
        assert (found == KMeans(5, random_state=seed).fit_predict(rows)).all()
    for params in {"linkage": "single"}, {"n_clusters": 2}:
        found = ScikitLearn("AgglomerativeClustering", params).cluster(
            rows, 5, Context(0, "", None)
        )
        assert (
            found == AgglomerativeClustering(**{"n_clusters": 5} | params).fit_predict(rows)
        ).all()


@pytest.mark.parametrize(
    ("name", "params"),
    [("DBSCAN", {}), ("AgglomerativeClustering", {"distance_threshold": 1.0})],
)
def test_an_estimator_that_chooses_is_not_held_to_k(name, params, context):
    assert adjusted_rand_score(TRUTH, ScikitLearn(name, params).cluster(BLOBS, 1, context)) == 1


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("AgglomerativeClustering", {"metric": "precomputed", "linkage": "average"}),
        ("DBSCAN", {"metric": "precomputed"}),
        ("HDBSCAN", {"metric": "precomputed"}),
        ("SpectralClustering", {"affinity": "precomputed"}),
        ("SpectralClustering", {"affinity": "precomputed_nearest_neighbors"}),
        ("AffinityPropagation", {"affinity": "precomputed"}),
    ],
)
def test_precomputed_takes_the_table(name, params, context):
    plugin, table = ScikitLearn(name, params), pairwise_distances(BLOBS)
    assert (plugin.takes, ScikitLearn.takes) == ("table", "vectors")
    assert adjusted_rand_score(TRUTH, plugin.cluster(table, 3, context)) == 1
    assert (table == pairwise_distances(BLOBS)).all()


def test_clusters_language_models(tmp_path):
    rows = (f"{i} ||| {u['translation']} ||| lm=0 ||| -1\n" for i, u in enumerate(phrases()))
    (tmp_path / "lists").write_text("".join(rows), encoding="utf-8")
    overrides = (
        "experiment=concepts featurizer=nbest_lm distance=jsd classifier=lm k=5 clusterer=sklearn "
        "clusterer.estimator=AgglomerativeClustering +clusterer.params.metric=precomputed "
        "+clusterer.params.linkage=average translator=nbest_file"
    )
    result = dragoman.run(
        [*overrides.split(), f"translator.path={tmp_path}/lists"], train=phrases()
    )
    assert result.metrics["clustering"]["acc"] == 1


def test_a_metric_that_refuses_sparse_rows_gets_dense_ones(context):
    found = ScikitLearn("DBSCAN", {"metric": "correlation"}).cluster(csr_array(BLOBS), 3, context)
    assert adjusted_rand_score(TRUTH, found) == 1


def test_noise_is_set_aside_unless_it_is_all_there_is(context, capsys):
    found = ScikitLearn("DBSCAN").cluster(np.vstack([BLOBS, np.eye(8)[7:]]), 3, context)
    assert found[-1] == -1 and found[:-1].min() == 0
    strict = ScikitLearn("DBSCAN", {"eps": 1e-9})
    assert not any(strict.cluster(BLOBS, 3, context).any() for _ in range(2))
    assert capsys.readouterr().err.count("took all 60 items for noise") == 1


def test_a_mixture_gives_soft_memberships(context):
    found = ScikitLearn("GaussianMixture", dimensions=3).cluster(scattered(60), 3, context)
    assert found.shape == (60, 3) and found.max(axis=1).min() < 0.99


def test_covariances_are_fitted_in_few_dimensions(context):
    wide = csr_array(BLOBS) @ csr_array(np.eye(8, 100_000))  # a covariance would take 80 GB
    found = ScikitLearn("GaussianMixture").cluster(wide, 3, context)
    assert adjusted_rand_score(TRUTH, labels(found)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "Kmeans"}, "Did you mean 'KMeans'.*GaussianMixture"),
        ({"estimator": ""}, "Unknown clusterer.estimator"),
        ({"estimator": "sklearn.cluster.Dbscan"}, "Choices: .*sklearn.cluster.DBSCAN"),
        ({"estimator": "no_such_package.Thing"}, "'no_such_package' cannot be imported"),
        ({"estimator": "sklearn.svm.SVC"}, "is not a clusterer"),
        ({"estimator": "math.sqrt"}, "is not a clusterer"),
        ({"params": {"n_inits": 3}}, "parameter of KMeans: 'n_inits'. Did you mean 'n_init'"),
        ({"params": {"init": "best"}}, "clusterer.params: The 'init' parameter of KMeans must"),
        ({"dimensions": 0}, "dimensions must be at least 1"),
    ],
)
def test_a_mistake_is_refused_before_any_work(options, message):
    with pytest.raises(dragoman.DragomanError, match=message):
        build("clusterer", {"name": "sklearn", **options})


def test_a_failure_in_fitting_is_one_clear_error(context):
    with pytest.raises(dragoman.DragomanError, match=r"failed on 60 items: .*Ward"):
        ScikitLearn("AgglomerativeClustering", {"metric": "cosine"}).cluster(BLOBS, 3, context)


def test_a_model_opens_without_importing_its_estimator_or_scikit_learn(tmp_path):
    overrides = ["clusterer=sklearn", f"clusterer.estimator={__name__}.Nearest", "policy=posterior"]
    model = dragoman.run([*overrides, "k=3", f"out={tmp_path}"], train=planted(24)).model
    code = f"""
import sys
sys.modules["sklearn"] = None
import dragoman
session = dragoman.load(sys.argv[1]).session()
session.observe("fever")
print(session.score("cough"))
assert {__name__!r} not in sys.modules
"""
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True)
    session = model.session()
    session.observe("fever")
    assert printed.strip() == str(session.score("cough"))


class TestMixture(ClustererSuite):
    plugin, random = ScikitLearn("GaussianMixture"), True


class TestPrecomputed(ClustererSuite):
    plugin = ScikitLearn("AgglomerativeClustering", {"metric": "precomputed", "linkage": "average"})
