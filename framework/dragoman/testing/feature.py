"""The conformance suite for the reranker's features."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.live.fusion import OFF, LMFusion
from dragoman.reranking import FeatureInput
from dragoman.testing import samples
from dragoman.testing.checks import check_array, given, same
from dragoman.testing.suite import Suite
from dragoman.testing.tuned_policy import background_fusion, training_set

_LIST = [Hypothesis(text, -rank) for rank, text in enumerate(samples.UTTERANCES)]


class FeatureSuite(Suite):
    kind = "feature"

    def outputs(self, plugin: Any, seed: int) -> Any:
        return [_values(plugin, nbest) for nbest in _inputs(_LIST)]

    def test_gives_a_number_for_any_hypothesis(self) -> None:
        cases = {
            case: [Hypothesis(text, 0.0), _LIST[1]] for case, text in samples.ODD_TEXTS.items()
        }
        cases |= {"one hypothesis": _LIST[:1], "a far-off score": [_LIST[0], Hypothesis("a", -1e4)]}
        for case, hypotheses in cases.items():
            with given(f"{case}, from ASR and from MT, with LMs and without", hypotheses):
                for nbest in _inputs(hypotheses):
                    _values(self.plugin, nbest)

    def test_a_number_stays_with_its_hypothesis(self) -> None:
        backwards = [_values(self.plugin, nbest)[::-1] for nbest in _inputs(_LIST[::-1])]
        assert same(backwards, self.sample_outputs), (
            "Its numbers depend on the list's order. Tuning pools lists, so go by the scores."
        )


def _inputs(hypotheses: Sequence[Hypothesis]) -> list[FeatureInput]:
    similar = [(samples.UTTERANCES[1], 0.8)]
    return [
        FeatureInput(hypotheses, "en"),
        FeatureInput(hypotheses, "en", lms=_lms()),
        FeatureInput(hypotheses, "en", lms=_lms(), source="Ich habe Fieber.", similar=similar),
    ]


def _values(plugin: Any, nbest: FeatureInput) -> Floats:
    values = np.asarray(plugin(nbest), float)
    check_array(values, (len(nbest.hypotheses),), "Its numbers, one for each hypothesis,")
    return values


@cache
def _lms() -> LMFusion:
    return background_fusion(training_set(), OFF)
