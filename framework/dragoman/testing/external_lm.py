"""The conformance suite for external LMs."""

from typing import Any

import numpy as np

from dragoman.testing import samples
from dragoman.testing.checks import check_array, given
from dragoman.testing.engine import AdaptableSuite


class ExternalLMSuite(AdaptableSuite):
    kind = "external_lm"

    likely, unlikely = samples.UTTERANCES[0], "Cough a zxqv and fever jjkq a have I."  # in `lang`

    def outputs(self, plugin: Any, seed: int) -> Any:
        return self._score(plugin, [self.likely, self.unlikely])

    def test_scores_any_text(self) -> None:
        for case, text in samples.ODD_TEXTS.items():
            with given(case, texts := [text, self.likely]):
                self._score(self.plugin, texts)

    def test_the_likelier_text_scores_higher(self) -> None:
        assert self.sample_outputs[0] > self.sample_outputs[1], (
            "`likely` scores no higher than `unlikely`. Give log probabilities, not costs."
        )

    def test_a_score_depends_on_its_text_alone(self) -> None:
        alone = [self._score(self.plugin, [text])[0] for text in (self.likely, self.unlikely)]
        # Loosely, since padding changes a quantised network's rounding.
        assert np.allclose(alone, self.sample_outputs, rtol=0.02, atol=0.02), (
            "A score depends on the other texts in the call, yet scores from several calls are "
            "compared. Mask any padding, and do not normalise over the texts."
        )

    def _run_in(self, lang: str) -> object:
        return self.plugin.log_probs([self.likely], lang)

    def _score(self, plugin: Any, texts: list[str]) -> Any:
        scores = np.asarray(plugin.log_probs(texts, self.lang), float)
        check_array(scores, (len(texts),), "The scores")
        return scores
