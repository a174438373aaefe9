"""The conformance suite for classifiers."""

from typing import Any

import numpy as np

from dragoman.arrays import unit_rows
from dragoman.interfaces import Examples
from dragoman.registry import build
from dragoman.testing import samples
from dragoman.testing.checks import check_array, given, same
from dragoman.testing.suite import TrainingSuite

_TEXTS = [*samples.UTTERANCES, "My train ticket is in the room.", *samples.ODD_TEXTS.values()]
_CONCEPTS = [0, 0, 0, 1, 1, 1, 2, 2, 2]


class ClassifierSuite(TrainingSuite):
    kind = "classifier"

    def outputs(self, plugin: Any, seed: int) -> Any:
        return plugin.fit(_examples(plugin, _CONCEPTS, 3)).scores(_TEXTS)

    def test_scores_any_text(self) -> None:
        cases = {
            "three concepts": _examples(self.plugin, _CONCEPTS, 3),
            "dense vectors": _examples(self.plugin, _CONCEPTS, 3, featurizer="lsa"),
            "one concept": _examples(self.plugin, [0] * 9, 1),
            "one example to a concept": _examples(self.plugin, list(range(9)), 9),
            "concepts with no examples": _examples(self.plugin, [2 * c for c in _CONCEPTS], 6),
            "an empty example": _examples(self.plugin, [*_CONCEPTS, 2], 3),
        }
        for case, examples in cases.items():
            with given(case, examples):
                ranker = self.plugin.fit(examples)
                check_array(ranker.scores(_TEXTS), (len(_TEXTS), examples.k), "The scores")

    def test_examples_are_nearest_their_own_concepts(self) -> None:
        right = (self.sample_outputs[:9].argmax(axis=1) == _CONCEPTS).sum()
        assert right > 4, (
            f"Only {right} of its 9 examples score highest for their own concept. Column c is "
            "concept c, and higher is closer."
        )

    def test_a_score_depends_on_its_text_alone(self) -> None:
        ranker = self.plugin.fit(_examples(self.plugin, _CONCEPTS, 3))
        for text, row in reversed(list(zip(_TEXTS, self.sample_outputs, strict=True))):
            assert same(ranker.scores([text])[0], row), (
                f"The scores of {text!r} depend on the other texts that are scored, which a live "
                "session does not have. Learn in `fit`, and nothing in `scores`."
            )

    def test_survives_saving(self) -> None:
        ranker = self.plugin.fit(_examples(self.plugin, _CONCEPTS, 3))
        self.check_saving(ranker, lambda ranker: ranker.scores(_TEXTS))


def _examples(plugin: Any, concepts: list[int], k: int, featurizer: str = "tfidf") -> Examples:
    stages, texts = samples.pipeline(), [*samples.UTTERANCES, ""][: len(concepts)]
    encoder: Any = None
    vectors = None
    if getattr(plugin, "needs_vectors", False):
        encoder = build("featurizer", {"name": featurizer}).fit(texts, stages.context("en"))
        vectors = unit_rows(encoder.encode(texts))
    return Examples(texts, np.array(concepts), k, vectors, encoder, stages.tokenizer, stages.lm)
