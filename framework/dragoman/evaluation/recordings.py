"""The audio of the turns that are replayed: their recordings, or a synthetic voice."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import regex
from propcache.api import cached_property

from dragoman.arrays import Floats
from dragoman.cache.entries import ResultCache
from dragoman.data import Audio, Clip, Turn
from dragoman.errors import DragomanError, file_error
from dragoman.files.fingerprints import fingerprint
from dragoman.interfaces import Tokenizer
from dragoman.languages import spoken
from dragoman.speech.audio import read_audio
from dragoman.speech.noise import babble, with_noise


@dataclass
class Noise:
    """What is added to each turn's audio."""

    snr: float
    seed: Sequence[int]
    texts: Sequence[str] = ()  # that the babble says; with none, the noise is white


@dataclass
class Recordings:
    """Gives a turn's audio. Where it has none, the `voices` take turns by dialog."""

    files: list[str]  # a hash of each recording, so that a sweep's cache notices a change
    synthesizer: Any = None
    voices: Sequence[str] = ()
    tokenizer: Tokenizer | None = None  # to write digits out for the voice
    noise: Noise | None = None

    @classmethod
    def of(cls, turns: Sequence[Turn], *others: Any) -> Recordings:
        """Make one for these turns, whose files must be there. `others` are the other fields."""
        paths = (t.audio.path if isinstance(t.audio, Clip) else t.audio for t in turns if t.audio)
        return cls([_fingerprint(path) for path in dict.fromkeys(paths)], *others)

    def audio(self, turn: Turn, dialog: int, number: int) -> Audio:
        """Give the audio of a turn, from its dialog's number and its own in the whole replay."""
        lang = str(turn.lang)
        if turn.audio:
            audio = read_audio(turn.audio)
        else:
            text = turn.text
            # A voice reads "7:00" as "seven zero zero", which no speaker does.
            if self.tokenizer and any(map(str.isdigit, text)):
                text = " ".join(self.tokenizer(text))
            audio = self._say(text, lang, self.voices[dialog % len(self.voices)])
        if not self.noise:
            return audio
        return with_noise(audio, self.noise.snr, [*self.noise.seed, number], self._babble(lang))

    def _say(self, text: str, lang: str, voice: str) -> Audio:
        """Synthesise a text once, so that every condition and run hears the same."""

        def say() -> tuple[Floats, int]:
            # A sign that has no words is passed over, as a speaker would do.
            words = regex.sub(r"[\p{S}\p{No}/]", " ", spoken(text, lang))
            audio = self.synthesizer.speak(words, lang, voice)
            return audio.samples.astype(np.float32), audio.rate

        return Audio(*self._disk.memoised([text, lang, voice], say))

    @cached_property
    def _disk(self) -> ResultCache:
        return ResultCache.of_engine("speech", self.synthesizer)

    def _babble(self, lang: str) -> Audio | None:
        if not (self.noise and self.noise.texts):
            return None
        if "_talkers" not in vars(self):
            if not (voices := self.synthesizer.voices(lang) if self.synthesizer else []):
                raise DragomanError(
                    f"Babble needs a synthesizer with a voice for '{lang}'. Or set noise=white."
                )
            texts = enumerate(self.noise.texts)
            self._talkers = babble(self._say(t, lang, voices[n % len(voices)]) for n, t in texts)
        return self._talkers


def _fingerprint(path: str) -> str:
    if not os.path.isfile(path):
        raise file_error(path, None, "there is no such audio file. Check the turn's 'audio'.")
    return fingerprint(Path(path))
