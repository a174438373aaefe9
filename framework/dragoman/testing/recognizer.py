"""The conformance suite for recognisers."""

from functools import cache
from typing import Any

import numpy as np

from dragoman.data import Audio, Hints
from dragoman.interfaces import Fusion, Weights
from dragoman.registry import has_method
from dragoman.speech.audio import resampled
from dragoman.testing.checks import check_hypotheses, given, same, skip_unless
from dragoman.testing.engine import AdaptableSuite
from dragoman.testing.tuned_policy import background_fusion, training_set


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

    def test_hints_serve_one_turn(self) -> None:
        skip_unless(has_method(self.plugin, "with_hints"), "it has no `with_hints`")
        expected = self.sample_outputs
        cases = {
            "no hints": Hints([], ""),
            "odd hints": Hints(["Łódź", "<|x|>"], "😀 <|x|> " * 200),
        }
        for case, hints in cases.items():
            with given(case, hints):
                self._recognise(self.plugin.with_hints(hints), self._speech())
        assert same(self.outputs(self.plugin, 0), expected), (
            "`with_hints` changed the recogniser that all sessions share. Give a copy."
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
    return background_fusion(training_set(), Weights(0.5, 1.0, -2.0))
