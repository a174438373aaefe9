"""The conformance suite for featurizers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from dragoman.arrays import dense
from dragoman.clustering.item_lms import ItemLMs
from dragoman.data import Hypothesis
from dragoman.ngram import BOS, Query
from dragoman.testing import samples
from dragoman.testing.checks import check_array, check_distributions, given, same, skip_unless
from dragoman.testing.suite import SeededSuite

_TEXTS = [*samples.UTTERANCES[::2], "My train ticket is in the room.", *samples.ODD_TEXTS.values()]


class FeaturizerSuite(SeededSuite):
    kind = "featurizer"

    def outputs(self, plugin: Any, seed: int) -> Any:
        return _rows(plugin, _fit(plugin, samples.UTTERANCES, seed), _TEXTS)

    def test_gives_features_for_any_text(self) -> None:
        corpora = {
            "ordinary texts": samples.UTTERANCES,
            "one text": samples.UTTERANCES[:1],
            "identical texts": samples.UTTERANCES[:1] * 4,
            "empty texts": ["", ""],
        }
        for corpus, texts in corpora.items():
            with given(f"{corpus} to fit", texts := list(texts)):
                encoder = _fit(self.plugin, texts)
            for case, text in {"an ordinary text": _TEXTS[0], **samples.ODD_TEXTS}.items():
                with given(f"{corpus} to fit, and {case} to encode"):
                    _rows(self.plugin, encoder, [text])

    def test_tells_texts_apart(self) -> None:
        assert not same(self.sample_outputs[0], self.sample_outputs[4]), (
            "Unrelated texts get the same features."
        )

    def test_a_vector_depends_on_its_text_alone(self) -> None:
        skip_unless(self.plugin.gives == "vectors", "the LMs of one call share a vocabulary")
        encoder = _fit(self.plugin, samples.UTTERANCES)
        with given("no texts to encode"):
            _rows(self.plugin, encoder, [])
        for text, row in reversed(list(zip(_TEXTS, self.sample_outputs, strict=True))):
            assert same(_rows(self.plugin, encoder, [text])[0], row), (
                f"The row for {text!r} depends on the other texts that are encoded, which leaks "
                "later turns into earlier ones. Learn in `fit`, and nothing in `encode`."
            )

    def test_survives_saving(self) -> None:
        translates = getattr(self.plugin, "needs_translator", False)
        skip_unless(self.plugin.gives == "vectors" and not translates, "no model keeps its encoder")
        self.check_saving(_fit(self.plugin, samples.UTTERANCES), lambda e: e.encode(_TEXTS))


def _rows(plugin: Any, encoder: Any, texts: list[str]) -> Any:
    """Return a dense row for each text: its vector, or its LM's distribution of first words."""
    found = encoder.encode(texts)
    if plugin.gives == "vectors":
        assert isinstance(found, np.ndarray | scipy.sparse.csr_array) and found.dtype.kind == "f", (
            "`encode` must give floats in a NumPy array or a scipy.sparse.csr_array, "
            f"not a {type(found).__name__} of {getattr(found, 'dtype', 'values')}."
        )
        check_array(dense(found), (len(texts), found.shape[-1]), "What `encode` gives")
        return dense(found)
    assert isinstance(found, ItemLMs), "`encode` must give dragoman.clustering.ItemLMs."
    rows = found.bank.members(Query.after([BOS], np.arange(len(found.vocabulary)))).T
    check_array(rows, (len(texts), len(found.vocabulary)), "The LMs' probabilities")
    check_distributions(rows, "An LM's probabilities")
    return rows


def _fit(plugin: Any, texts: list[str], seed: int = 0) -> Any:
    return plugin.fit(texts, replace(samples.pipeline(seed).context("en"), nbest=_nbest))


def _nbest(texts: Sequence[str]) -> list[list[Hypothesis]]:
    """Return made-up n-best lists. Like a real translator, give none for an empty text."""
    return [[Hypothesis(t[::-1], -1.0), Hypothesis(t, -2.0)] if t else [] for t in texts]
