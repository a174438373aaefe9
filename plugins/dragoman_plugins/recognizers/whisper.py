"""Whisper (Radford et al., 2023), for many languages and for rough audio."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

from dragoman import hub
from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.languages import closest
from dragoman.speech.audio import RATE, check_length, is_silent, resampled
from dragoman_plugins.recognizers.voice_activity import is_stationary
from dragoman_plugins.recognizers.whisper_model import WhisperModel

_GENERATION = "generation_config.json"


@dataclass
class Whisper:
    """Whisper's n-best lists, in CTranslate2, for the adapted LM to rescore."""

    model: str = "openai/whisper-base"  # a name on huggingface.co, or a folder
    beam: int = 5  # and the most hypotheses in a list

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model must be a name on huggingface.co, or a folder")
        if self.beam < 1:
            raise ValueError("beam must be at least 1")
        self._prompts: dict[str, list[str]] = {}
        self._loaded: WhisperModel | None = None
        self._lock = Lock()

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of the model is always loaded."""
        return {} if (name := hub.pinned(self.model)) == self.model else {"model": name}

    def listen(self, audio: Audio, lang: str) -> list[Hypothesis]:
        """Return cased transcripts with total log probabilities, or [] where nobody speaks."""
        check_length(len(audio.samples) / audio.rate)
        with self._lock:
            self._prompts = self._prompts or _prompts(self.model)
        if not (code := closest(lang, self._prompts)):
            raise UnsupportedLanguage(
                f"The model '{self.model}' does not recognise '{lang}'. "
                f"It knows {', '.join(sorted(self._prompts))}."
            )
        if is_silent(audio) or is_stationary(samples := resampled(audio, RATE)):
            return []
        with self._lock:
            model = self._loaded = self._loaded or WhisperModel(self.model)
        return model.transcribe(samples, self._prompts[code], self.beam)


def _prompts(model: str) -> dict[str, list[str]]:
    """Return the decoder's prompt for each language, without loading the weights."""
    folder = hub.fetch(model, [_GENERATION], "speech")
    original = folder / "original" if (folder / "original").is_dir() else folder
    start, plain = "<|startoftranscript|>", "<|notimestamps|>"
    try:
        settings = json.loads((original / _GENERATION).read_bytes())
        if not settings["is_multilingual"]:
            return {"en": [start, plain]}
        return {t.strip("<|>"): [start, t, "<|transcribe|>", plain] for t in settings["lang_to_id"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DragomanError(
            f"The model '{model}' has no {_GENERATION} that lists Whisper's languages. "
            "Set recognizer.model to a Whisper model in Hugging Face's format."
        ) from error
