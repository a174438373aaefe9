"""What a run learns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from dragoman import store
from dragoman.arpa import binary, joint  # noqa: F401  (define classes that a stored model names)
from dragoman.arrays import Floats
from dragoman.concepts.review import read_review
from dragoman.concepts.trained import Concepts, train, with_review
from dragoman.engines import CHANGEABLE, Engines, speech_config
from dragoman.errors import DragomanError, unknown
from dragoman.interfaces import LM, Adapter
from dragoman.live import Lexicon
from dragoman.ngram import bank  # noqa: F401  (defines the classes that a stored model names)
from dragoman.session import Session
from dragoman.speech.tuned import Tuned
from dragoman.stored import Stored


@dataclass
class DialogLMs(Stored, tag="dialog_lms"):
    """An adapter for each language, the clustered one first, and the sub-domains they share."""

    lexicon: Lexicon
    adapters: dict[str, Adapter]
    prior: Floats
    terms: list[list[str]]  # each sub-domain's top terms
    # By language, for export, whichever of them the policy uses.
    backgrounds: dict[str, LM]
    banks: dict[str, LM]

    def weights(self, states: dict[str, Any]) -> Floats | None:
        """The sub-domains' weights, from the first language whose adapter has any."""
        found = (adapter.weights(states[lang]) for lang, adapter in self.adapters.items())
        return next((weights for weights in found if weights is not None), None)


@dataclass
class Model(Stored, tag="model"):
    """Dialog LMs, concepts, or both. It never changes, so any number of sessions may share it."""

    languages: list[str]  # the default language of a session's calls comes first
    configs: dict[str, dict[str, Any]] = field(repr=False)  # of each half, the latest last
    dialog_lms: DialogLMs | None = field(default=None, repr=False)
    concepts: Concepts | None = field(default=None, repr=False)
    speech: Tuned | None = field(default=None, repr=False)

    @property
    def lang(self) -> str:
        return self.languages[0]

    @property
    def lms(self) -> DialogLMs:
        if not self.dialog_lms:
            raise DragomanError("This model has no dialog LMs. experiment=dialog_lm trains them.")
        return self.dialog_lms

    @cached_property
    def engines(self) -> Engines:
        return Engines(list(self.configs.values()))

    def using(self, overrides: Sequence[str]) -> Model:
        """This model with another recogniser, translator or voice, as in `dragoman run`.

        Fusion is off for a stage whose config changes, since its weights were tuned for another.
        """
        asked = {re.split(r"[.=@]", override.lstrip("+~"))[0] for override in overrides}
        for key in asked:
            if key not in CHANGEABLE:
                raise unknown("stage", key, CHANGEABLE)
        if "recognizer" in asked and not any(
            config.get("recognizer") or config.get("fallback") for config in self.configs.values()
        ):
            asked.add("fallback")  # the preset's recogniser served until now, and so did this
        chosen = {key: value for key, value in speech_config(overrides).items() if key in asked}
        speech = self.speech
        if speech and "recognizer" in asked:
            speech = replace(speech, recognition={})
        if speech and "translator" in asked:
            speech = replace(speech, translation={})
        changes = self.configs.get("changes", {}) | chosen
        return replace(self, configs=self.configs | {"changes": changes}, speech=speech)

    def other(self, lang: str) -> str:
        """The language that `lang` is translated into."""
        unnamed = [config.get("translation_lang", "und") for config in self.configs.values()]
        others = (other for other in [*self.languages, *unnamed] if other not in (lang, "und"))
        return next(others, "und")

    def session(self, saved: str | None = None) -> Session:
        """A new dialog, or one restored from `Session.to_json`."""
        return Session(self) if saved is None else Session.from_json(self, saved)

    def reviewed(self, phrasebook: str | Path) -> Model:
        """This model with the edits in a phrasebook."""
        if not self.concepts:
            raise DragomanError("This model has no concepts. experiment=concepts finds them.")
        reviews = with_review(self.concepts.reviews, read_review(Path(phrasebook).expanduser()))
        concepts, _ = train(self.concepts.found, reviews, self.configs["concepts"])
        return replace(self, concepts=concepts)

    def beside(self, earlier: Model) -> Model:
        """This model, with whichever half only `earlier` has."""
        kept = {task: c for task, c in earlier.configs.items() if task not in self.configs}
        if not kept:
            return self
        return Model(
            sorted(dict.fromkeys(self.languages + earlier.languages), key="und".__eq__),
            kept | self.configs,
            self.dialog_lms or earlier.dialog_lms,
            self.concepts or earlier.concepts,
            self.speech if self.dialog_lms else earlier.speech,
        )

    def save(self, folder: str | Path) -> None:
        store.save(self, self.configs, Path(folder).expanduser().resolve())


def load(folder: str | Path) -> Model:
    """Open a stored model."""
    return store.load(Path(folder).expanduser())
