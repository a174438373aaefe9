"""The conformance suite for clusterers."""

from typing import Any

import numpy as np

from dragoman.arrays import Vectors, dense
from dragoman.interfaces import Clusters
from dragoman.registry import build
from dragoman.testing import samples
from dragoman.testing.checks import check_array, check_distributions, given, skip_unless
from dragoman.testing.suite import SeededSuite


class ClustererSuite(SeededSuite):
    kind = "clusterer"

    def outputs(self, plugin: Any, seed: int) -> Any:
        data = _inputs(plugin, samples.scattered(60))[0]
        result = _cluster(plugin, data, 6, seed)
        return result.memberships if isinstance(result, Clusters) else np.asarray(result)

    def test_gives_labels_or_normalised_memberships(self) -> None:
        for case, vectors in samples.vectors().items():
            n = vectors.shape[0]
            for data in _inputs(self.plugin, vectors):
                for k in sorted({1, min(3, n), n}):
                    form = "" if data is vectors else ", as a table"
                    with given(f"{case}{form}, with n={n} and k={k}", data):
                        _check(_cluster(self.plugin, data, k), n)

    def test_a_placer_fits_its_clusters_and_survives_saving(self) -> None:
        vectors = samples.scattered(24)
        result = _cluster(self.plugin, _inputs(self.plugin, vectors)[0], 3)
        skip_unless(isinstance(result, Clusters), "it leaves new items to the framework")
        for case, new in samples.vectors().items():
            with given(f"{case} to place", new):
                shape = new.shape[0], result.memberships.shape[1]
                check_array(result.placer.logits(new), shape, "The placer's logits")
        self.check_saving(result.placer, lambda placer: placer.logits(vectors))


def _inputs(plugin: Any, vectors: Vectors) -> list[Any]:
    """Return the vectors, their distance table or both, as the plugin takes them."""
    inputs = [] if plugin.takes == "table" else [vectors]
    if plugin.takes != "vectors" and isinstance(vectors, np.ndarray):
        inputs.append(build("distance", {"name": "cosine"}).table(vectors))
    return inputs


def _cluster(plugin: Any, data: Any, k: int, seed: int = 0) -> Any:
    labels = [list(samples.TOPICS)[row % 3] for row in range(data.shape[0])]
    return plugin.cluster(data, k, samples.pipeline(seed).context("en", labels))


def _check(result: Any, n: int) -> None:
    found = np.asarray(dense(result.memberships) if isinstance(result, Clusters) else result)
    if found.ndim == 2:
        check_array(found, (n, found.shape[1]), "The result")
        check_distributions(found, "An item's memberships")
        return
    check_array(found, (n,), "The result")
    assert found.dtype.kind in "iu" and found.min() >= -1, (
        f"Labels must be integers from 0, or −1 to set an item aside, not {found}."
    )
    assert found.max() >= 0, "It set every item aside. Keep at least one cluster."
