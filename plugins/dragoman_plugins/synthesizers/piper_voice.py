"""One Piper voice, loaded."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import regex

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.errors import DragomanError, UnspeakableText, file_error, gist
from dragoman.hub import cache_dir
from dragoman_plugins.onnx_running import session

# Piper reads [[this]] as phonemes, and eSpeak reads control characters as commands.
_MARKUP = regex.compile(r"[\[\]\p{Cc}\p{Cs}]")
_SIGN = regex.compile(r"[\p{S}\p{No}%‰/&@#]|(?<=\d)[-–](?=\d)")  # that says something
_SOUND = regex.compile(r"[\p{Lu}\p{Ll}\p{Lo}\p{N}]")  # and not a mark of stress or length
_MAX_PHONEMES = 600  # at a time, since attention's memory grows with their square
# Phonemizers other than eSpeak, by the extra of piper-tts that installs them.
_EXTRAS = {"pinyin": "zh", "japanese": "ja", "thai": "th"}
_PEAK = 0.9  # of full scale, which leaves room for a resampler's overshoot


class Voice:
    """A voice's model and phonemizer. Threads may share one: Piper locks eSpeak."""

    def __init__(self, path: Path) -> None:
        import piper

        try:
            config = piper.PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
            self._voice = piper.PiperVoice(session=session(path), config=config)
        except Exception as error:  # ONNX Runtime's errors have no common class
            problem = "this is missing, or is not a Piper voice. Check synthesizer.models."
            raise file_error(path, None, problem) from error
        # Its Chinese phonemizer downloads a model, by default into the working folder.
        self._voice.download_dir = cache_dir() / "piper"
        self._name = path.stem
        # The model's noise cannot be seeded for each call. Without it, speech is repeatable.
        self._settings = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)

    def synthesize(self, text: str) -> Audio:
        text = _MARKUP.sub(" ", text)
        if self._voice.config.phoneme_type.value == "text":  # its symbols are small letters
            text = text.lower()
        if any(map(str.isalnum, text)) and (lacking := self._lacking(text)):
            raise UnspeakableText(
                f"The voice '{self._name}' cannot say '{lacking}'. Put that in words, or use "
                "another voice."
            )
        chunks = self._chunks(text) if any(map(str.isalnum, text)) else []
        samples = np.concatenate([np.zeros(0, np.float32), *chunks])
        return Audio(samples, self._voice.config.sample_rate)

    def _lacking(self, text: str) -> str:
        """Find a sign that would be silent, or a letter or digit that the voice cannot say."""
        for sign in dict.fromkeys(_SIGN.findall(text)):
            if self._sounds(f"1{sign}2") == self._sounds("1 2"):
                return sign
        phonemes = (phoneme for sentence in self._phonemes(text) for phoneme in sentence)
        return next((p for p in phonemes if _SOUND.match(p) and not self._has(p)), "")

    def _sounds(self, text: str) -> list[str]:
        phonemes = (phoneme for sentence in self._phonemes(text) for phoneme in sentence)
        return [phoneme for phoneme in phonemes if self._has(phoneme) and _SOUND.match(phoneme)]

    def _has(self, phoneme: str) -> bool:
        return phoneme in self._voice.config.phoneme_id_map

    def _phonemes(self, text: str) -> list[list[str]]:
        """Return each sentence's phonemes."""
        try:
            return self._voice.phonemize(text)
        except ImportError as error:
            if not (extra := _EXTRAS.get(self._voice.config.phoneme_type.value)):
                raise
            raise DragomanError(
                f"The voice '{self._name}' needs a phonemizer of its own ({gist(error)}). "
                f"Install it: pip install 'piper-tts[{extra}]'"
            ) from error

    def _chunks(self, text: str) -> Iterator[Floats]:
        # Piper's own `synthesize` would log the text, and any phoneme that the voice lacks.
        for sentence in self._phonemes(text):
            known = [phoneme for phoneme in sentence if self._has(phoneme)]
            for start in range(0, len(known), _MAX_PHONEMES):
                ids = self._voice.phonemes_to_ids(known[start : start + _MAX_PHONEMES])
                samples = np.asarray(self._voice.phoneme_ids_to_audio(ids, self._settings))
                yield samples * (_PEAK / max(float(np.abs(samples).max()), 1e-3))
