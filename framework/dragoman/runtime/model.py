"""A trained model as its users see it: its sessions, its engines, and storing and opening it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dragoman.progress import tell
from dragoman.review.merge import Preference
from dragoman.review.phrasebook_reader import EditedPhrasebook, read_review
from dragoman.runtime.components import Components, ModelFolder
from dragoman.runtime.engines import Engines
from dragoman.runtime.hand_weights import is_weight, with_weights
from dragoman.runtime.overrides import (
    check_target,
    is_same_engine,
    overridden,
    still_valid,
    with_glossary,
)
from dragoman.runtime.reviews import with_review
from dragoman.runtime.revisions import Revisions
from dragoman.runtime.session import Session
from dragoman.stored import Stored, store
from dragoman.stored.migrations import upgrade


@dataclass
class Model(Components, Stored, tag="model"):
    """Dialog LMs, concepts, or both. It never changes, so any number of sessions may share it."""

    def using(self, overrides: Sequence[str]) -> Model:
        """Return this model with another engine, options, glossary or fusion weights.

        What was tuned for an engine is dropped if its scores change, with a notice.
        """
        weights = [*filter(is_weight, overrides)]
        overrides = [override for override in overrides if not is_weight(override)]
        overrides, glossary = with_glossary(overrides, self.glossary, self.pair)
        resolved, rerankers = self.engines.resolved(), self.rerankers
        before = Engines(resolved, self.fitted)
        configs = resolved | {"changes": overridden(before, overrides)}
        after = Engines(configs)
        speech = self.speech and still_valid(self.speech, before, after)
        speech = with_weights(weights, speech, self.dialog_lms.adapters if self.dialog_lms else [])
        if not is_same_engine("translator", *(e.chosen("translator")[0] for e in (before, after))):
            rerankers = {}
        if self.speech and speech and self.speech.recognition.keys() - speech.recognition:
            tell("The fusion weights were tuned for another recogniser, and are not used for this.")
        model = replace(
            self, configs=configs, speech=speech, glossary=glossary, rerankers=rerankers
        )
        check_target(overrides, model.other(model.lang), configs["changes"])
        model.engines.revisions = Revisions(model.pair, self.home.folder if self.home else None)
        return model

    def session(self, saved: str | None = None) -> Session:
        """Start a dialog, or restore one from `Session.to_json`."""
        return Session(self) if saved is None else Session.from_json(self, saved)

    def reviewed(self, phrasebook: str | Path, prefer: Preference = None) -> Model:
        """Return this model with a phrasebook's edits. Conflicts are named on standard error.

        `prefer` settles them: for the "file", or for the "model".
        """
        return self._with_edits(read_review(Path(phrasebook).expanduser()), prefer)

    def _with_edits(self, sheet: EditedPhrasebook, prefer: Preference) -> Model:
        model, report = with_review(self, sheet, prefer)
        for line in report.lines():
            tell(line)
        return model

    def save(self, folder: str | Path) -> None:
        """Store this model. In its own folder, its reviews are merged with any made meanwhile."""
        folder = Path(folder).expanduser().resolve()
        store.check_place(folder)
        with store.locked(folder):
            model, home = self, self.home
            if home and home.folder == folder and home.unsaved and home.is_replaced():
                model = load(folder)
                for sheet, prefer in home.unsaved:
                    model = model._with_edits(sheet, prefer)
            resolved = replace(model, configs=_public(model.engines.resolved()))
            store.save(resolved, _public(model.configs), folder)
            if not home or home.folder == folder:
                # If others' reviews were joined, this model is still behind the stored one.
                self.home = (
                    ModelFolder(folder, home.stamp)
                    if home and model is not self
                    else ModelFolder.of(folder)
                )


def _public(configs: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    from dragoman.config.secrets import without_literal_secrets  # Hydra is slow to import

    return {run: without_literal_secrets(config) for run, config in configs.items()}


def load(folder: str | Path) -> Model:
    """Open a stored model."""
    return read(Path(folder).expanduser())[0]


def read(folder: Path, verify: bool = False) -> tuple[Model, str]:
    """Open a model of any format, and give its id too. `verify` is as for `store.read`."""
    home = ModelFolder.of(folder.resolve())  # first, so that a save in between is seen as one
    model, model_id = store.read(folder, verify, upgrade)
    if isinstance(model, Model):  # and not a cached stage, which is stored alike
        model.home = home
    return model, model_id
