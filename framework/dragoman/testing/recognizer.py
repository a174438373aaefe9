"""The conformance suite for recognisers."""

from functools import cache
from typing import Any

import numpy as np

from dragoman.data import Audio
from dragoman.interfaces import Fusion, Weights
from dragoman.live import Unadapted
from dragoman.live.encoding import TurnEncoder
from dragoman.live.fusion import LMFusion
from dragoman.live.turn_scorer import TurnScorer
from dragoman.ngram.bigrams import Bigrams
from dragoman.speech.audio import resampled
from dragoman.testing.checks import check_hypotheses, given, same
from dragoman.testing.engine import AdaptableSuite
from dragoman.testing.tuned_policy import training_set


class RecognizerSuite(AdaptableSuite):
    kind = "recognizer"

    audio: Audio | None = None  # a few spoken words, as from dragoman.speech.audio.read_audio

    def outputs(self, plugin: Any, seed: int) -> Any:
        return self._recognise(plugin, self._speech())

    def test_copes_with_any_audio(self) -> None:
        assert self.sample_outputs and self.sample_outputs[0].text, (
            "It heard nothing in `audio`. Check `lang`."
        )
        cases = {
            "silence": Audio(np.zeros(8000, np.float32), 16_000),
            "a few samples": Audio(np.array([0.1, -0.1] * 8, np.float32), 16_000),
        }
        for case, audio in cases.items():
            with given(case, audio):
                self._recognise(self.plugin, audio)

    def test_takes_any_rate(self) -> None:
        rate = 44_100 if self._speech().rate < 32_000 else 16_000
        audio = Audio(resampled(self._speech(), rate), rate)
        with given(f"the same speech at {rate} Hz", audio):
            found = self._recognise(self.plugin, audio)
            assert {h.text for h in found[:1]} & {h.text for h in self.sample_outputs}, (
                "It hears other words. Resample with dragoman.speech.audio.resampled."
            )

    def _run_in(self, lang: str) -> object:
        return self.plugin.listen(self._speech(), lang)

    def _speech(self) -> Audio:
        assert self.audio, "Set `audio` in the test class to a few spoken words."
        return self.audio

    def _recognise(self, plugin: Any, audio: Audio) -> Any:
        heard = plugin.listen(audio, self.lang)
        if isinstance(heard, list):
            check_hypotheses(heard)
            return heard
        assert isinstance(heard, np.ndarray) and hasattr(plugin, "decode"), (
            "`listen` must give an n-best list, or a NumPy array for a `decode` method."
        )
        before, found = heard.copy(), plugin.decode(heard, None)
        check_hypotheses(found)
        check_hypotheses(plugin.decode(heard, _fusion()), ranked=False)
        assert same(heard, before), "`decode` changed its input, which is reused. Work on a copy."
        return found


@cache
def _fusion() -> Fusion:
    training = training_set()
    encoder = TurnEncoder(training.whole.lexicon)
    scorer = Unadapted(training.background).scorer(None, encoder.speaker(None))
    tokenizer = encoder.lexicon.tokenizer
    bigrams = Bigrams.of(training.background.members, len(training.text.vocabulary), None)
    return LMFusion(
        TurnScorer(scorer, encoder, "en", lambda: bigrams), tokenizer, Weights(0.5, 1.0, -2.0)
    )
