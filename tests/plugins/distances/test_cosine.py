import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import cosine_distances

from dragoman_plugins.distances.cosine import Cosine


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("n", [1, 7, 1100])
def test_agrees_with_scikit_learn(form, n):
    rows = np.random.default_rng(0).integers(-1, 3, size=(n, 4)).astype(float)
    rows[::5] = 0
    table = Cosine().table(form(rows))
    np.testing.assert_allclose(table, cosine_distances(rows), atol=1e-6)
    assert table.dtype == np.float32
    assert (table == table.T).all() and table.min() == 0 and not table.diagonal().any()
