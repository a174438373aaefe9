"""The conformance suite for distances."""

from typing import Any

import numpy as np
import scipy

from dragoman.clustering.item_lms import ItemLMs
from dragoman.registry import build
from dragoman.testing import samples
from dragoman.testing.checks import check_array, given, same, skip_unless
from dragoman.testing.suite import TrainingSuite


class DistanceSuite(TrainingSuite):
    kind = "distance"

    def outputs(self, plugin: Any, seed: int) -> Any:
        return plugin.table(_features(plugin, list(range(9))))

    def test_gives_a_symmetric_table(self) -> None:
        cases = samples.vectors()
        if self.plugin.takes == "lms":
            texts = [*samples.UTTERANCES, *samples.ODD_TEXTS.values()]
            cases = {"LMs": _lms(texts), "one item": _lms(texts[:1]), "empty texts": _lms(["", ""])}
        for case, features in cases.items():
            n = len(features) if isinstance(features, ItemLMs) else features.shape[0]
            with given(case, features):
                table = self.plugin.table(features)
                check_array(table, (n, n), "The table")
                assert same(table, table.T), "It is not symmetric. Average it with its transpose."
                assert not table.diagonal().any(), "The diagonal must be 0: np.fill_diagonal."
                assert table.min() >= 0, "A distance is negative. Clip rounding errors at 0."

    def test_copies_are_nearest(self) -> None:
        table = self.plugin.table(_features(self.plugin, [0, 4, 8, 0]))
        assert table[0, 3] < table[0, 1:3].min(), (
            "An item is no nearer to its copy than to others. Give distances, not similarities."
        )

    def test_sparse_and_dense_agree(self) -> None:
        skip_unless(self.plugin.takes == "vectors", "it takes no vectors")
        table = self.plugin.table(scipy.sparse.csr_array(samples.scattered(9)))
        assert same(table, self.sample_outputs), "Sparse and dense vectors give different tables."


def _features(plugin: Any, rows: list[int]) -> Any:
    if plugin.takes == "lms":
        return _lms([samples.UTTERANCES[row] for row in rows])
    return samples.scattered(9)[np.array(rows)]


def _lms(texts: list[str]) -> ItemLMs:
    sentences = [[samples.pipeline().tokenizer(text)] for text in texts]
    return ItemLMs.of(sentences, build("lm", {"name": "witten_bell", "order": 2}))
