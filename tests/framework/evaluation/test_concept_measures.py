import numpy as np
import pytest
from sklearn import metrics

from dragoman.evaluation.concepts import accuracy, compare


def test_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    true = rng.integers(6, size=300)
    found = np.where(rng.random(300) < 0.7, true, rng.integers(9, size=300))
    ours = compare(found, [str(label) for label in true])
    information = metrics.mutual_info_score(true, found) / np.log(2)
    assert ours["agreement"] == pytest.approx(metrics.rand_score(true, found))
    assert ours["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(true, found))
    assert ours["mutual_information"] == pytest.approx(information)
    assert ours["entropy"] == pytest.approx(
        metrics.mutual_info_score(true, true) / np.log(2) - information
    )
    assert ours["acc"] == pytest.approx((true == found).mean())


def test_accuracy_goes_by_the_representatives_label():
    nearest = [[0, 1, 2, 3, 4], [0, 1, 2, 3, 4], [0, 1, 2, 3, 4], [4, 3]]
    found = accuracy(nearest, ["a", "d", "e", None], list("abcde"))
    assert found == {"accuracy": 1 / 3, "accuracy_at_4": 2 / 3}
