"""A trained model: storing and opening it, swapping its engines, and applying reviews."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from propcache.api import cached_property

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.concepts.canonicals import refused_edits
from dragoman.concepts.merge import Preference
from dragoman.concepts.phrasebook_reader import EditedPhrasebook, read_review
from dragoman.concepts.proposals_reader import as_edits, read_approvals
from dragoman.concepts.review_state import MergeReport, ReviewState
from dragoman.concepts.trained import Concepts, train
from dragoman.config.concealment import concealed, report_required_variables
from dragoman.corpus.languages import pair_name
from dragoman.data import term_in
from dragoman.errors import DragomanError, unknown
from dragoman.glossary.terms import Glossary
from dragoman.languages import same_language
from dragoman.live.fusion import OFF
from dragoman.memory.memory import TranslationMemory
from dragoman.progress import tell
from dragoman.runtime.engines import Engines
from dragoman.runtime.hand_weights import is_weight, with_weights
from dragoman.runtime.overrides import (
    check_target,
    is_same_engine,
    overridden,
    still_valid,
    with_glossary,
)
from dragoman.runtime.privacy import Privacy
from dragoman.runtime.reranking import Reranker
from dragoman.runtime.revisions import Revisions
from dragoman.runtime.session import Session
from dragoman.speech.settings import SpeechSettings
from dragoman.stored import Stored, store


@dataclass(frozen=True)
class ModelFolder:
    """The folder that a model came from, and the reviews applied to it since."""

    folder: Path
    stamp: tuple[int, ...] | None
    unsaved: tuple[tuple[EditedPhrasebook, Preference], ...] = ()

    @classmethod
    def of(cls, folder: Path) -> ModelFolder:
        return cls(folder, store.stamp(folder / store.MANIFEST))

    def is_replaced(self) -> bool:
        return ModelFolder.of(self.folder).stamp not in (self.stamp, None)


@dataclass
class Model(Stored, tag="model"):
    """Dialog LMs, concepts, or both. It never changes, so any number of sessions may share it."""

    languages: list[str]  # the default language of a session's calls comes first
    configs: dict[str, dict[str, Any]] = field(repr=False)  # of each half, the latest last
    dialog_lms: DialogLMs | None = field(default=None, repr=False)
    concepts: Concepts | None = field(default=None, repr=False)
    speech: SpeechSettings | None = field(default=None, repr=False)
    # By half: "demo", or a hash that the halves share if they were trained on one file.
    corpora: dict[str, str] = field(default_factory=dict, repr=False)
    # By half and kind: the engines that learned from the corpus.
    fitted: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    # The phrasebook of the language that `concepts` translates into.
    reverse_concepts: Concepts | None = field(default=None, repr=False)
    memory: TranslationMemory | None = field(default=None, repr=False)
    glossary: Glossary | None = field(default=None, repr=False)
    rerankers: dict[str, Reranker] = field(default_factory=dict, repr=False)  # by target language
    home: ModelFolder | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        # A model of format 1 may hold a secret itself, which must not reach a new file.
        self.configs = {task: concealed(config) for task, config in self.configs.items()}
        # Formats 1 to 3 tuned their fusion weights on scores with no length normalisation.
        if self.speech and any(weights != OFF for weights in self.speech.translation.values()):
            for config in self.configs.values():
                if (config.get("translator") or {}).get("name") == "neural":
                    config["translator"] = {"length_penalty": 0.0} | config["translator"]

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
        folder = self.home.folder if self.home else None
        return Engines(self.configs, self.fitted, Revisions(self.pair, folder))

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self)

    @cached_property
    def glossary_words(self) -> dict[str, list[str]]:
        """The distinct tokens of the glossary's terms, in each language of the dialog LMs."""
        terms = self.glossary.terms if self.glossary else []
        tokenizer = self.lms.lexicon.tokenizer_for
        return {
            lang: [
                *dict.fromkeys(w for term in terms for w in tokenizer(lang)(term_in(term, lang)))
            ]
            for lang in self.lms.adapters
        }

    @property
    def pair(self) -> list[str]:
        """The model's languages, with any that it only translates into."""
        return [*dict.fromkeys([*self.languages, self.other(self.lang)])]

    @property
    def phrasebooks(self) -> list[Concepts]:
        return [each for each in (self.concepts, self.reverse_concepts) if each]

    def concepts_in(self, lang: str) -> Concepts | None:
        return next((each for each in self.phrasebooks if each.found.lang == lang), None)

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

    def other(self, lang: str) -> str:
        """Give the language that `lang` is translated into."""
        halves = sorted(self.configs, key=lambda half: half != "concepts")
        unnamed = [self.configs[half].get("translation_lang", "und") for half in halves]
        # Dialog LMs without translations may be in more languages than the concepts' two.
        paired = unnamed[:1] if self.concepts and self.concepts.found.lang == lang else []
        known = [tag for tag in paired if tag in self.languages] + self.languages + unnamed
        others = [other for other in known if other not in (lang, "und")]
        return min(others, key=lambda other: same_language(other, lang), default="und")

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
