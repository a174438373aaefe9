"""What a run learns."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dragoman import store
from dragoman.arrays import Floats
from dragoman.interfaces import Adapter
from dragoman.live import Lexicon
from dragoman.ngram import bank  # noqa: F401  (defines the classes that a stored model names)
from dragoman.session import Session
from dragoman.stored import Stored


@dataclass
class DialogLMs(Stored, tag="dialog_lms"):
    """An adapter for each language, the clustered one first, and the sub-domains they share."""

    lexicon: Lexicon
    adapters: dict[str, Adapter]
    prior: Floats
    terms: list[list[str]]  # each sub-domain's top terms

    def weights(self, states: dict[str, Any]) -> Floats | None:
        """The sub-domains' weights, from the first language whose adapter has any."""
        found = (adapter.weights(states[lang]) for lang, adapter in self.adapters.items())
        return next((weights for weights in found if weights is not None), None)


@dataclass
class Model(Stored, tag="model"):
    """Never changes once it is made, so any number of sessions may share it."""

    lang: str  # the default language of a session's calls
    lms: DialogLMs = field(repr=False)
    config: dict[str, Any] = field(default_factory=dict, repr=False)

    def session(self, saved: str | None = None) -> Session:
        """A new dialog, or one restored from `Session.to_json`."""
        return Session(self) if saved is None else Session.from_json(self, saved)

    def save(self, folder: str | Path) -> None:
        store.save(self, self.config, Path(folder))


def load(folder: str | Path) -> Model:
    """Open a stored model."""
    return store.load(Path(folder).expanduser())
