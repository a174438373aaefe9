"""N-best lists from a pretrained neural model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from threading import RLock
from typing import Any

from dragoman import hub
from dragoman.data import Hypothesis
from dragoman.errors import UnsupportedLanguage
from dragoman.languages import language_of
from dragoman_plugins.model_loading import check_model_names
from dragoman_plugins.translators import pretrained
from dragoman_plugins.translators.conventions import Conventions
from dragoman_plugins.translators.seq2seq import Seq2Seq

AUTO = "auto"
_LOADING = RLock()
# By cache folder and direction: the default model that this process took, or why there is none.
_defaults: dict[tuple[object, str], str | UnsupportedLanguage] = {}


def direction_of(source: str, target: str) -> str:
    return f"{language_of(source)}-{language_of(target)}"


@dataclass
class Neural:
    """Beam search with an Opus-MT, NLLB, M2M-100, MADLAD or T5 model, in CTranslate2."""

    model: str = AUTO  # a name on huggingface.co, or a folder; auto chooses for each direction
    models: dict[str, str] = field(default_factory=dict)  # by direction, as in de-en; these win
    length_penalty: float = 1.0  # 1 ranks by the mean log probability of a token, 0 by the sum

    def __post_init__(self) -> None:
        check_model_names(self.model, *self.models.values())
        for key in self.models:
            if not (re.fullmatch(r"[^-]+-[^-]+", key) and key == direction_of(*key.split("-"))):
                raise ValueError(f"models has '{key}', which is not a direction such as de-en")
        self._examined: dict[str, Conventions] = {}
        self._loaded: dict[str, Seq2Seq] = {}

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of each model is always loaded."""
        models = {}
        for pair in permutations(languages, 2):
            chosen = _defaults.get((hub.cache_dir(), direction_of(*pair)))
            if isinstance(chosen, str) and self._takes_default(*pair):
                models[direction_of(*pair)] = chosen
        models |= {direction: hub.pinned(name) for direction, name in self.models.items()}
        pinned = {"model": hub.pinned(self.model), "models": models}
        return {option: value for option, value in pinned.items() if value != getattr(self, option)}

    def share_with(self, other: Neural) -> None:
        """Load each model once with a translator that differs only in its directions' models."""
        if replace(self, models=other.models) == other:
            self._loaded = other._loaded

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        """Translate each text whole, or give it []. Without texts, a named model is not loaded."""
        name = self.model_for(source, target)
        self._conventions(name).prompt(source, target)
        if not texts:
            return []
        return self._model(name).nbest(texts, source, target, n, self.length_penalty)

    def is_weak(self, source: str, target: str) -> bool:
        """Tell whether a direction runs on a T5, which was not trained to translate alone."""
        conventions = self._conventions(self.model_for(source, target))
        conventions.prompt(source, target)  # which raises if it lacks the direction
        return conventions.family == "t5"

    def model_for(self, source: str, target: str) -> str:
        """Name the model for a direction."""
        direction = direction_of(source, target)
        if direction in self.models or not self._takes_default(source, target):
            return self.models.get(direction, self.model)
        if (key := (hub.cache_dir(), direction)) not in _defaults:
            self._choose(key, source, target)
        if isinstance(chosen := _defaults[key], str):
            return chosen
        raise UnsupportedLanguage(*chosen.args)

    def _choose(self, key: tuple[object, str], source: str, target: str) -> None:
        with _LOADING:
            if key in _defaults:
                return
            before = set(self._loaded)
            try:
                _defaults[key] = pretrained.choose(source, target, self._model)
            except UnsupportedLanguage as error:
                _defaults[key] = error
            for failed in self._loaded.keys() - before - {_defaults[key]}:
                del self._loaded[failed]

    def _model(self, name: str) -> Seq2Seq:
        if name not in self._loaded:  # one that is loaded must not wait for one that is loading
            with _LOADING:
                if name not in self._loaded:
                    self._loaded[name] = pretrained.load(name)
        return self._loaded[name]

    def _takes_default(self, source: str, target: str) -> bool:
        return self.model == AUTO

    def _conventions(self, name: str) -> Conventions:
        if name not in self._examined:
            self._examined[name] = pretrained.examine(name)
        return self._examined[name]
