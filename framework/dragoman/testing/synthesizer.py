"""The conformance suite for synthesizers."""

from __future__ import annotations

from typing import Any

import numpy as np

from dragoman.data import Audio
from dragoman.errors import UnsupportedLanguage
from dragoman.speech.audio import is_silent
from dragoman.testing import samples
from dragoman.testing.checks import check_array, given, require, same
from dragoman.testing.suite import Suite


class SynthesizerSuite(Suite):
    kind = "synthesizer"

    lang = "en"
    text = "Good morning."  # in that language

    def outputs(self, plugin: Any, seed: int) -> Any:
        return _checked(plugin.speak(self.text, self.lang))

    def test_speaks_any_text(self) -> None:
        require(not is_silent(self.usual), f"It says nothing for {self.text!r}. Check `lang`.")
        for case, text in samples.ODD_TEXTS.items():
            with given(case):
                _checked(self.plugin.speak(text, self.lang))

    def test_the_first_voice_is_the_default(self) -> None:
        voices = self.plugin.voices(self.lang)
        require(voices, f"`voices` must name at least one for {self.lang!r}.")
        require(
            same(self.plugin.speak(self.text, self.lang, voices[0]), self.usual),
            f"With no voice given, it must speak as {voices[0]!r}. List the default first.",
        )

    def test_a_language_with_no_voice_gets_a_clear_error(self) -> None:
        if self.plugin.voices(samples.NO_LANGUAGE):
            return  # it speaks any
        with given("a language with no voice, for which to raise UnsupportedLanguage"):
            try:
                self.plugin.speak(self.text, samples.NO_LANGUAGE)
            except UnsupportedLanguage:
                return
            raise AssertionError("It spoke, and so a session would never try its fallback.")


def _checked(audio: Any) -> Audio:
    require(isinstance(audio, Audio), "`speak` must give a dragoman.data.Audio(samples, rate).")
    check_array(audio.samples, (len(audio.samples),), "Mono audio")
    require(
        audio.samples.dtype.kind == "f" and np.abs(audio.samples).max(initial=0) <= 1,
        "Samples must be floats from −1 to 1. Divide 16-bit integers by 32768.",
    )
    require(isinstance(audio.rate, int) and audio.rate > 0, "`rate` must be a whole number of Hz.")
    return audio
