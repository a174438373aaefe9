"""Whisper (Radford et al., 2023), for many languages and for rough audio."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from dragoman import hub
from dragoman.data import Audio, Hints, Hypothesis
from dragoman.errors import UnsupportedLanguage
from dragoman.languages import closest, language_of
from dragoman.speech.audio import check_length
from dragoman.speech.segmentation import has_speech
from dragoman_plugins.model_loading import LoadedOnce, check_model_names, pinned_option
from dragoman_plugins.options import check_at_least
from dragoman_plugins.recognizers.whisper_model import Thresholds, WhisperModel, languages_of

AUTO = "auto"
BASE, SMALL, LARGE = (f"openai/whisper-{size}" for size in ("base", "small", "large-v3-turbo"))
# The languages of the translation check that `small` transcribes with about one word in five
# wrong, or fewer, on FLEURS (Radford et al., 2023). `base` makes about twice its errors there.
_SMALL_ENOUGH = frozenset("de es fr it ja ko nl pl pt ru tr uk zh".split())  # noqa: SIM905
_OF_SEARCH = {"search": True}


def default_for(lang: str) -> str:
    """Name the smallest Whisper that understands a language."""
    code = language_of(lang)
    return BASE if code == "en" else SMALL if code in _SMALL_ENOUGH else LARGE


@dataclass
class Whisper:
    """Whisper's n-best lists, in CTranslate2, for the adapted LM to rescore."""

    long_form: ClassVar[bool] = True
    # A corpus's n-best lists are not its own, so what was tuned on them is not used for it.
    gives_corpus_lists: ClassVar[bool] = False

    model: str = AUTO  # a name on huggingface.co, or a folder; auto chooses a size by language
    beam: int = field(default=5, metadata=_OF_SEARCH)  # its width, and a list's most hypotheses
    # By language, where `model` is auto. A stored model records its choices here.
    models: dict[str, str] = field(default_factory=dict)
    # A transcript whose tokens' mean ln P is lower is a guess, which is refused if it is long.
    log_prob_threshold: float = field(default=-1.0, metadata=_OF_SEARCH)
    # A guess is taken for silence if Whisper's probability of no speech is higher.
    no_speech_threshold: float = field(default=0.6, metadata=_OF_SEARCH)
    # A transcript that zlib shrinks by a larger factor is a loop, and is tried again in pieces.
    compression_ratio_threshold: float = field(default=2.4, metadata=_OF_SEARCH)
    # The fewest seconds that are encoded. Whisper's own 30 is slower, and is used where this fails.
    window: int = field(default=15, metadata=_OF_SEARCH)

    def __post_init__(self) -> None:
        check_model_names(self.model, *self.models.values())
        check_at_least(1, beam=self.beam, window=self.window)
        limits = Thresholds(
            self.log_prob_threshold, self.no_speech_threshold, self.compression_ratio_threshold
        )
        # Its prompted copies share these.
        self._models = LoadedOnce(partial(WhisperModel, thresholds=limits, window=self.window))
        self._languages = LoadedOnce(languages_of)
        self._prompt = ""

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of each model is always loaded."""
        if self.model != AUTO:
            return pinned_option("model", self.model)
        names = {language_of(lang): self.model_for(lang) for lang in languages}
        new = {code: pin for code, name in names.items() if (pin := hub.pinned(name)) != name}
        return {"models": self.models | new} if new else {}

    def share_with(self, other: Whisper) -> None:
        """Load each model once with a recogniser that differs only in its languages' models."""
        if replace(self, models=other.models) == other:
            self._models = other._models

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
        name = self.model_for(lang)
        if not (code := closest(lang, known := self._languages[name])):
            raise UnsupportedLanguage(
                f"The model '{name}' does not recognise '{lang}'. "
                f"It knows {', '.join(sorted(known))}."
            )
        if not has_speech(audio):
            return []
        return self._models[name].transcribe(audio, code, self._prompt, self.beam)[: self.beam]

    def identify(self, audio: Audio, languages: Sequence[str]) -> dict[str, float]:
        """Give the probability of each of the languages that it knows, if it knows two.

        It asks the first language's model, which has the audio encoded if it has just heard it.
        """
        known = self._languages[self.model_for(languages[0])] if languages else []
        codes = {lang: code for lang in languages if (code := closest(lang, known))}
        if len(set(codes.values())) < 2:
            return {}
        probabilities = self._models[self.model_for(languages[0])].identify(audio)
        return {lang: probabilities[code] for lang, code in codes.items()}
