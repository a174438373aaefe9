"""One Piper voice, loaded."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import regex

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.errors import file_error
from dragoman_plugins.onnx_running import session

# Piper reads [[this]] as phonemes, and eSpeak reads control characters as commands.
_MARKUP = regex.compile(r"[\[\]\p{Cc}\p{Cs}]")
_LONGEST = 600  # phonemes at a time, since attention's memory grows with their square
_PEAK = 0.9  # of full scale, which leaves room for a resampler's overshoot


class Voice:
    """Threads may share one: Piper locks eSpeak, and ONNX Runtime needs no lock."""

    def __init__(self, path: Path) -> None:
        import piper

        try:
            config = piper.PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
            self._voice = piper.PiperVoice(session=session(path), config=config)
        except Exception as error:  # ONNX Runtime's errors have no common class
            problem = "this is missing, or is not a Piper voice. Check synthesizer.models."
            raise file_error(path, None, problem) from error
        # The model's noise cannot be seeded for each call. Without it, speech is repeatable.
        self._settings = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)

    def say(self, text: str) -> Audio:
        pieces = self._pieces(_MARKUP.sub(" ", text)) if any(map(str.isalnum, text)) else []
        samples = np.concatenate([np.zeros(0, np.float32), *pieces])
        return Audio(samples, self._voice.config.sample_rate)

    def _pieces(self, text: str) -> Iterator[Floats]:
        # Piper's own `synthesize` would log the text, and any phoneme that the voice lacks.
        for sentence in self._voice.phonemize(text):
            known = [
                phoneme for phoneme in sentence if phoneme in self._voice.config.phoneme_id_map
            ]
            for start in range(0, len(known), _LONGEST):
                ids = self._voice.phonemes_to_ids(known[start : start + _LONGEST])
                samples = np.asarray(self._voice.phoneme_ids_to_audio(ids, self._settings))
                yield samples * (_PEAK / max(float(np.abs(samples).max()), 1e-3))
