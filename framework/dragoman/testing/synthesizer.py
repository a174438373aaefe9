"""The conformance suite for synthesizers."""

from contextlib import suppress
from typing import Any

import numpy as np

from dragoman.data import Audio
from dragoman.errors import UnspeakableText
from dragoman.speech.audio import is_silent
from dragoman.testing import samples
from dragoman.testing.checks import check_array, given, same
from dragoman.testing.engine import EngineSuite


class SynthesizerSuite(EngineSuite):
    kind = "synthesizer"

    text = "Good morning."  # in `lang`

    def outputs(self, plugin: Any, seed: int) -> Any:
        return _checked(plugin.speak(self.text, self.lang))

    def test_speaks_any_text(self) -> None:
        assert not is_silent(self.sample_outputs), (
            f"It says nothing for {self.text!r}. Check `lang`."
        )
        for case, text in samples.ODD_TEXTS.items():
            with given(case), suppress(UnspeakableText):
                _checked(self.plugin.speak(text, self.lang))

    def test_the_first_voice_is_the_default(self) -> None:
        voices = self.plugin.voices(self.lang)
        assert voices, f"`voices` must name at least one for {self.lang!r}."
        assert same(self.plugin.speak(self.text, self.lang, voices[0]), self.sample_outputs), (
            f"With no voice given, it must speak as {voices[0]!r}. List the default first."
        )

    def _run_in(self, lang: str) -> object:
        return self.plugin.speak(self.text, lang)


def _checked(audio: Any) -> Audio:
    assert isinstance(audio, Audio), "`speak` must give a dragoman.data.Audio(samples, rate)."
    check_array(audio.samples, (len(audio.samples),), "Mono audio")
    assert audio.samples.dtype.kind == "f" and np.abs(audio.samples).max(initial=0) <= 1, (
        "Samples must be floats from −1 to 1. Divide 16-bit integers by 32768."
    )
    assert isinstance(audio.rate, int) and audio.rate > 0, "`rate` must be a whole number of Hz."
    return audio
