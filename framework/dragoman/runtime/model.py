"""A trained model: storing and opening it, swapping its engines, and applying reviews."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dragoman.concepts.canonicals import refused_edits
from dragoman.concepts.merge import Preference
from dragoman.concepts.phrasebook_reader import EditedPhrasebook, read_review
from dragoman.concepts.proposals_reader import as_edits, read_approvals
from dragoman.concepts.review_state import MergeReport, ReviewState
from dragoman.concepts.trained import Concepts, train
from dragoman.config.concealment import concealed, report_required_variables
from dragoman.corpus.languages import pair_name
from dragoman.errors import DragomanError, unknown
from dragoman.live.fusion import OFF
from dragoman.progress import tell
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
from dragoman.runtime.revisions import Revisions
from dragoman.runtime.session import Session
from dragoman.stored import Stored, store


@dataclass
class Model(Components, Stored, tag="model"):
    """Dialog LMs, concepts, or both. It never changes, so any number of sessions may share it."""

    def __post_init__(self) -> None:
        # A model of format 1 may hold a secret itself, which must not reach a new file.
        self.configs = {task: concealed(config) for task, config in self.configs.items()}
        # Formats 1 to 3 tuned their fusion weights on scores with no length normalisation.
        if self.speech and any(weights != OFF for weights in self.speech.translation.values()):
            for config in self.configs.values():
                if (config.get("translator") or {}).get("name") == "neural":
                    config["translator"] = {"length_penalty": 0.0} | config["translator"]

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
            tell("The fusion weights were tuned for another recogniser, and are off for this one.")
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
        model, report = self.with_review(sheet, prefer)
        for line in report.lines():
            tell(line)
        return model

    def with_review(self, sheet: EditedPhrasebook, prefer: Preference) -> tuple[Model, MergeReport]:
        """Return this model with the edits of a parsed phrasebook, and their outcome."""
        if not (old := self.concepts):
            raise DragomanError("This model has no concepts. experiment=concepts finds them.")
        reverse = self.reverse_concepts
        if reverse and sheet.translates(reverse.found.lang, old.found.lang):
            old = reverse
        if prefer not in (None, "file", "model"):
            raise unknown("preference", str(prefer), ["file", "model"])
        return self._merged(old, self._review_state(old), sheet, prefer)

    def with_proposals(self, path: Path) -> tuple[Model, MergeReport]:
        """Return this model with the approved rows of a sheet of proposals, and their outcome."""
        model, total = self, MergeReport(0, 0)
        for direction, approvals in read_approvals(path).items():
            if not (old := model.phrasebook_for(*direction)):
                problem = f"the model has no phrasebook {pair_name(direction)}. Correct the row."
                raise approvals[0].location.error(problem)
            work = model._review_state(old)
            origin = work.record_export(old.matcher.inventory)
            sheet, notes = as_edits(approvals, old, direction, origin)
            model, report = model._merged(old, work, sheet, None)
            total.concepts += report.concepts
            total.conflicts += report.conflicts
            total.notes += notes + report.notes
        return model, total

    def phrasebook_for(self, source: str, target: str) -> Concepts | None:
        return self.concepts_in(source) if self.other(source) == target else None

    def _review_state(self, old: Concepts) -> ReviewState:
        languages = [old.found.lang, self.other(old.found.lang)]
        folder = self.home.folder if self.home else None
        return ReviewState(old.found.inventory, languages, old.decisions, old.reviews, folder)

    def _merged(
        self, old: Concepts, work: ReviewState, sheet: EditedPhrasebook, prefer: Preference
    ) -> tuple[Model, MergeReport]:
        report, languages = work.merge_file(sheet, prefer), work.languages
        concepts, _ = train(old.found, work.decisions, work.reviews, self.configs["concepts"])
        report.notes += refused_edits(
            concepts.matcher.inventory, languages[0], languages[1], self.engines.verifier
        )
        model = (
            replace(self, reverse_concepts=concepts)
            if old is self.reverse_concepts
            else replace(self, concepts=concepts)
        )
        model.home = self.home and replace(self.home, unsaved=(*self.home.unsaved, (sheet, prefer)))
        return model, report

    def beside(self, earlier: Model) -> Model:
        """Return this model, with whichever half (dialog LMs or concepts) only `earlier` has."""
        kept = {task: c for task, c in earlier.configs.items() if task not in self.configs}
        if not kept:
            return self
        return Model(
            sorted(dict.fromkeys(self.languages + earlier.languages), key="und".__eq__),
            kept | self.configs,
            self.dialog_lms or earlier.dialog_lms,
            self.concepts or earlier.concepts,
            self.speech if self.dialog_lms else earlier.speech,
            {half: name for half, name in earlier.corpora.items() if half in kept} | self.corpora,
            {half: each for half, each in earlier.fitted.items() if half in kept} | self.fitted,
        )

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
            resolved = replace(model, configs=model.engines.resolved())
            store.save(resolved, model.configs, folder)
            if not home or home.folder == folder:
                # If others' reviews were joined, this model is still behind the stored one.
                self.home = (
                    ModelFolder(folder, home.stamp)
                    if home and model is not self
                    else ModelFolder.of(folder)
                )
        report_required_variables(self.configs)


def load(folder: str | Path) -> Model:
    """Open a stored model."""
    folder = Path(folder).expanduser()
    home = ModelFolder.of(folder.resolve())  # first, so that a save in between is seen as one
    model: Model = store.load(folder)
    if isinstance(model, Model):  # and not a cached stage, which is stored alike
        model.home = home
    return model
