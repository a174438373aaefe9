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
from dragoman.languages import closest, language_of
from dragoman.speech.audio import check_length
from dragoman.speech.segmentation import has_speech
from dragoman_plugins.recognizers.whisper_model import WhisperModel, languages_of

AUTO = "auto"
BASE, SMALL, LARGE = (f"openai/whisper-{size}" for size in ("base", "small", "large-v3-turbo"))
# The languages of the translation check that `small` transcribes with about one word in five
# wrong, or fewer, on FLEURS (Radford et al., 2023). `base` makes about twice its errors there.
_SMALL_ENOUGH = frozenset("de es fr it ja ko nl pl pt ru tr uk zh".split())  # noqa: SIM905


def default_for(lang: str) -> str:
    """Name the smallest Whisper that understands a language."""
    code = language_of(lang)
    return BASE if code == "en" else SMALL if code in _SMALL_ENOUGH else LARGE


@dataclass
class _Loaded:
    """One model. A recogniser shares it with its prompted copies."""

    languages: list[str] = field(default_factory=list)
    model: WhisperModel | None = None
    lock: Lock = field(default_factory=Lock)


@dataclass
class Whisper:
    """Whisper's n-best lists, in CTranslate2, for the adapted LM to rescore."""

    long_form: ClassVar[bool] = True

    model: str = AUTO  # a name on huggingface.co, or a folder; auto chooses a size by language
    beam: int = field(default=5, metadata={"search": True})  # and the most hypotheses in a list
    # By language, where `model` is auto. A stored model records its choices here.
    models: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(name.strip() for name in [self.model, *self.models.values()]):
            raise ValueError("model must be a name on huggingface.co, or a folder")
        if self.beam < 1:
            raise ValueError("beam must be at least 1")
        self._loaded: dict[str, _Loaded] = {}
        self._prompt = ""

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of each model is always loaded."""
        if self.model != AUTO:
            return {} if (name := hub.pinned(self.model)) == self.model else {"model": name}
        names = {language_of(lang): self.model_for(lang) for lang in languages}
        new = {code: pin for code, name in names.items() if (pin := hub.pinned(name)) != name}
        return {"models": self.models | new} if new else {}

    def model_for(self, lang: str) -> str:
        if self.model != AUTO:
            return self.model
        return self.models.get(language_of(lang)) or default_for(lang)

    def with_hints(self, hints: Hints) -> Whisper:
        """Return a recogniser that takes the prompt for the text before the audio."""
        prompted = copy(self)
        prompted._prompt = hints.prompt
        return prompted

    def listen(self, audio: Audio, lang: str) -> list[Hypothesis]:
        """Return cased transcripts with total log probabilities, or [] where nobody speaks."""
        check_length(len(audio.samples) / audio.rate)
        if not (code := closest(lang, known := self._languages(lang))):
            raise UnsupportedLanguage(
                f"The model '{self.model_for(lang)}' does not recognise '{lang}'. "
                f"It knows {', '.join(sorted(known))}."
            )
        if not has_speech(audio):
            return []
        return self._model(lang).transcribe(audio, code, self._prompt, self.beam)[: self.beam]

    def identify(self, audio: Audio, languages: Sequence[str]) -> dict[str, float]:
        """Give the probability of each of the languages that it knows, if it knows two.

        It asks the first language's model, which has the audio encoded if it has just heard it.
        """
        known = self._languages(languages[0]) if languages else []
        codes = {lang: code for lang in languages if (code := closest(lang, known))}
        if len(set(codes.values())) < 2:
            return {}
        probabilities = self._model(languages[0]).identify(audio)
        return {lang: probabilities[code] for lang, code in codes.items()}

    def _languages(self, lang: str) -> list[str]:
        loaded = self._loaded.setdefault(name := self.model_for(lang), _Loaded())
        with loaded.lock:
            loaded.languages = loaded.languages or languages_of(name)
        return loaded.languages

    def _model(self, lang: str) -> WhisperModel:
        loaded = self._loaded.setdefault(name := self.model_for(lang), _Loaded())
        with loaded.lock:
            loaded.model = loaded.model or WhisperModel(name)
        return loaded.model
