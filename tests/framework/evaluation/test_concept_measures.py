import numpy as np
import pytest

from dragoman.evaluation.concepts import accuracy, compare


def test_the_measures_of_a_clustering_that_splits_one_label_and_mixes_two():
    # The clusters are aa, ab and bb. The last item has no label, and does not count.
    found = compare(np.array([0, 0, 1, 1, 2, 2, 2]), [*"aaabbb", None])
    information = 1 - 1 / 3
    assert found == pytest.approx(
        {
            "agreement": 10 / 15,
            "entropy": 1 / 3,
            "mutual_information": information,
            "acc": 4 / 6,
            "nmi": 2 * information / (1 + np.log2(3)),
        }
    )


def test_accuracy_goes_by_the_representatives_label():
    nearest = [[0, 1, 2, 3, 4], [0, 1, 2, 3, 4], [0, 1, 2, 3, 4], [4, 3]]
    found = accuracy(nearest, ["a", "d", "e", None], list("abcde"))
    assert found == {"accuracy": 1 / 3, "accuracy_at_4": 2 / 3}
