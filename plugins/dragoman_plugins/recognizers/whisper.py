"""Whisper (Radford et al., 2023), for many languages and for rough audio."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, ClassVar

from dragoman import hub
from dragoman.data import Audio, Hints, Hypothesis
from dragoman.errors import UnsupportedLanguage
from dragoman.languages import closest
from dragoman.speech.audio import check_length
from dragoman.speech.segmentation import has_speech
from dragoman_plugins.recognizers.whisper_model import WhisperModel, languages_of


@dataclass
class _Loaded:
    """What a recogniser shares with its prompted copies."""

    languages: list[str] = field(default_factory=list)
    model: WhisperModel | None = None
    lock: Lock = field(default_factory=Lock)


@dataclass
class Whisper:
    """Whisper's n-best lists, in CTranslate2, for the adapted LM to rescore."""

    long_form: ClassVar[bool] = True

    model: str = "openai/whisper-base"  # a name on huggingface.co, or a folder
    beam: int = field(default=5, metadata={"search": True})  # and the most hypotheses in a list

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model must be a name on huggingface.co, or a folder")
        if self.beam < 1:
            raise ValueError("beam must be at least 1")
        self._loaded, self._prompt = _Loaded(), ""

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of the model is always loaded."""
        return {} if (name := hub.pinned(self.model)) == self.model else {"model": name}

    def with_hints(self, hints: Hints) -> Whisper:
        """Return a recogniser that takes the prompt for the text before the audio."""
        prompted = copy(self)
        prompted._prompt = hints.prompt
        return prompted

    def listen(self, audio: Audio, lang: str) -> list[Hypothesis]:
        """Return cased transcripts with total log probabilities, or [] where nobody speaks."""
        check_length(len(audio.samples) / audio.rate)
        if not (code := closest(lang, self._languages())):
            raise UnsupportedLanguage(
                f"The model '{self.model}' does not recognise '{lang}'. "
                f"It knows {', '.join(sorted(self._languages()))}."
            )
        if not has_speech(audio):
            return []
        return self._model().transcribe(audio, code, self._prompt, self.beam)[: self.beam]

    def identify(self, audio: Audio, languages: Sequence[str]) -> dict[str, float]:
        """Give the probability of each of the languages that it knows, if it knows two."""
        codes = {lang: code for lang in languages if (code := closest(lang, self._languages()))}
        if len(set(codes.values())) < 2:
            return {}
        probabilities = self._model().identify(audio)
        return {lang: probabilities[code] for lang, code in codes.items()}

    def _languages(self) -> list[str]:
        with self._loaded.lock:
            self._loaded.languages = self._loaded.languages or languages_of(self.model)
        return self._loaded.languages

    def _model(self) -> WhisperModel:
        with self._loaded.lock:
            self._loaded.model = self._loaded.model or WhisperModel(self.model)
        return self._loaded.model
