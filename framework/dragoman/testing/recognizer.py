"""The conformance suite for recognisers."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np

from dragoman.data import Audio
from dragoman.errors import UnsupportedLanguage
from dragoman.fusion import Fusion, Weights
from dragoman.live import Listener, Unadapted
from dragoman.speech.audio import resampled
from dragoman.testing import samples
from dragoman.testing.checks import check_hypotheses, given, require, same
from dragoman.testing.suite import Suite
from dragoman.testing.trial import training_set
from dragoman.turn_scorer import TurnScorer


class RecognizerSuite(Suite):
    kind = "recognizer"

    lang = "en"
    audio: Audio | None = None  # a few spoken words, as from dragoman.speech.audio.read_audio

    def outputs(self, plugin: Any, seed: int) -> Any:
        return self._recognise(plugin, self._speech())

    def test_copes_with_any_audio(self) -> None:
        require(self.usual and self.usual[0].text, "It heard nothing in `audio`. Check `lang`.")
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
            require(
                {h.text for h in found[:1]} & {h.text for h in self.usual},
                "It hears other words. Resample with dragoman.speech.audio.resampled.",
            )

    def test_an_unknown_language_gets_a_clear_error(self) -> None:
        with (
            given("a language for which to raise UnsupportedLanguage"),
            suppress(UnsupportedLanguage),
        ):
            self.plugin.listen(self._speech(), samples.NO_LANGUAGE)

    def _speech(self) -> Audio:
        require(self.audio, "Set `audio` in the test class to a few spoken words.")
        assert self.audio
        return self.audio

    def _recognise(self, plugin: Any, audio: Audio) -> Any:
        heard = plugin.listen(audio, self.lang)
        if isinstance(heard, list):
            check_hypotheses(heard)
            return heard
        require(
            isinstance(heard, np.ndarray) and hasattr(plugin, "decode"),
            "`listen` must give an n-best list, or a NumPy array for a `decode` method.",
        )
        before, found = heard.copy(), plugin.decode(heard, None)
        check_hypotheses(found)
        check_hypotheses(plugin.decode(heard, self._once("fusion", _fusion)), ranked=False)
        require(same(heard, before), "`decode` changed its input, which is reused. Work on a copy.")
        return found


def _fusion() -> Fusion:
    training = training_set()
    listener = Listener(training.whole.lexicon)
    scorer = Unadapted(training.background).scorer(None, listener.speaker(None))
    tokenizer = listener.lexicon.tokenizer
    return Fusion(TurnScorer(scorer, listener, "en"), tokenizer, Weights(0.5, 1.0, -2.0))
