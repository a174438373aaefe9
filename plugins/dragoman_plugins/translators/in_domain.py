"""Fine-tuned translation models, as a stored model keeps them."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from dragoman.data import Hypothesis
from dragoman.errors import UnsupportedLanguage
from dragoman.stored import Stored
from dragoman_plugins.translators.domain import Domain
from dragoman_plugins.translators.neural import direction_of
from dragoman_plugins.translators.seq2seq import Codec, Seq2Seq, load_translator

_LOADING = Lock()  # not a model's own, since a sweep's cache copies models


@dataclass(eq=False)
class TunedModel(Stored, tag="tuned_translation_model"):
    """A model's files by name, as arrays of bytes, so that it needs no download."""

    base: str
    settings: dict[str, Any]  # its config and its tokenizer
    converted: dict[str, Any]  # CTranslate2's folder

    def __post_init__(self) -> None:
        self._loaded: Seq2Seq | None = None

    @classmethod
    def of(cls, base: str, settings: Mapping[str, bytes], converted: Path) -> TunedModel:
        files = {file.name: file.read_bytes() for file in sorted(converted.iterdir())}
        return cls(base, _as_arrays(settings), _as_arrays(files))

    def load(self) -> Seq2Seq:
        if self._loaded:  # one that is loaded must not wait for one that is being loaded
            return self._loaded
        with _LOADING:
            if not self._loaded:
                files = {name: io.BytesIO(content) for name, content in self.converted.items()}
                translator = load_translator(self.base, files=files)
                settings = {name: content.tobytes() for name, content in self.settings.items()}
                self._loaded = Seq2Seq(Codec(self.base, settings), translator)
        return self._loaded


def _as_arrays(files: Mapping[str, bytes]) -> dict[str, Any]:
    return {name: np.frombuffer(files[name], np.uint8) for name in sorted(files)}


@dataclass(eq=False)
class InDomain(Stored, tag="in_domain_translator"):
    """The fine-tuned models. Text that is unlike the corpus's goes to the plain model first."""

    models: dict[str, TunedModel]  # by direction
    domains: dict[str, Domain]
    length_penalty: float
    recipe: str  # a hash of the data and the settings that it was trained with

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        if (direction := direction_of(source, target)) not in self.models:
            raise UnsupportedLanguage(f"No model is fine-tuned from {source} to {target}.")
        return self.models[direction].load().nbest(texts, source, target, n, self.length_penalty)

    def in_domain(self, text: str, source: str, target: str) -> bool:
        return text in self.domains.get(direction_of(source, target), ())
