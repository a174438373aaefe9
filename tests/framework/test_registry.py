from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import dragoman
from dragoman.config.compose import register_configs
from dragoman.registry import registry
from tests.samples import planted


@dataclass
class NearestSeed:
    """The first k items seed the clusters."""

    takes = "table"
    skip: int = 0

    def cluster(self, data, k, context):
        return np.argmin(data[:, self.skip : self.skip + k], axis=1)


@pytest.fixture
def third_party():
    @dragoman.hookimpl
    def register_clusterer(register):
        register("nearest_seed", NearestSeed)
        register("vmf", NearestSeed)

    registry().add(SimpleNamespace(register_clusterer=register_clusterer), "acme 1.0")
    register_configs.cache_clear()
    yield
    registry.cache_clear()


def test_a_third_party_clusterer_needs_only_to_return_labels(third_party):
    overrides = ["clusterer=nearest_seed", "clusterer.skip=3", "k=3", "policy=posterior"]
    result = dragoman.run(overrides, train=planted(), dev=planted(9, 1), test=planted(9, 2))
    assert result.metrics["conditions"]["adapted"]["change"] < -0.08
    assert "nearest_seed(skip=3)" in result.metrics["signature"]
    assert "acme-1.0" in result.metrics["signature"]


def test_a_taken_name_is_reported_and_keeps_its_meaning(third_party):
    assert registry().get("clusterer", "vmf").origin.startswith("dragoman")
    assert "clusterer 'vmf' from acme 1.0 is ignored" in registry().problems[0]
