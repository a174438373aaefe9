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
from dragoman.concepts.canonicals import refused_edits
from dragoman.concepts.merge import Preference
from dragoman.concepts.review import Returned, read_review
from dragoman.concepts.reviewing import Reviewing, Taken
from dragoman.concepts.trained import Concepts, train
from dragoman.engines import CHANGEABLE, Engines, speech_config
from dragoman.errors import DragomanError, unknown
from dragoman.interfaces import LM, Adapter
from dragoman.language_tags import same_language
from dragoman.live import Lexicon
from dragoman.ngram import bank  # noqa: F401  (defines the classes that a stored model names)
from dragoman.privacy import WordCounts
from dragoman.progress import tell
from dragoman.secrets.configs import concealed, tell_what_is_not_kept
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
    word_counts: WordCounts | None = None  # None in a model of format 1

    def weights(self, states: dict[str, Any]) -> Floats | None:
        """The sub-domains' weights, from the first language whose adapter has any."""
        found = (adapter.weights(states[lang]) for lang, adapter in self.adapters.items())
        return next((weights for weights in found if weights is not None), None)


@dataclass(frozen=True)
class Home:
    """The folder that a model came from, and the phrasebooks that it has taken since."""

    folder: Path
    stamp: tuple[int, ...] | None
    unsaved: tuple[tuple[Returned, Preference], ...] = ()

    @classmethod
    def of(cls, folder: Path) -> Home:
        return cls(folder, store.stamp(folder / store.MANIFEST))

    def is_replaced(self) -> bool:
        return Home.of(self.folder).stamp not in (self.stamp, None)


@dataclass
class Model(Stored, tag="model"):
    """Dialog LMs, concepts, or both. It never changes, so any number of sessions may share it."""

    languages: list[str]  # the default language of a session's calls comes first
    configs: dict[str, dict[str, Any]] = field(repr=False)  # of each half, the latest last
    dialog_lms: DialogLMs | None = field(default=None, repr=False)
    concepts: Concepts | None = field(default=None, repr=False)
    speech: Tuned | None = field(default=None, repr=False)
    # By half: "demo", or a hash that the halves share if they were trained on one file.
    corpora: dict[str, str] = field(default_factory=dict, repr=False)
    home: Home | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        # A model of format 1 may hold a secret itself, which must not reach a new file.
        self.configs = {task: concealed(config) for task, config in self.configs.items()}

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
        halves = sorted(self.configs, key=lambda half: half != "concepts")
        unnamed = [self.configs[half].get("translation_lang", "und") for half in halves]
        # Dialog LMs without translations may be in more languages than the concepts' two.
        paired = unnamed[:1] if self.concepts and self.concepts.found.lang == lang else []
        known = [tag for tag in paired if tag in self.languages] + self.languages + unnamed
        others = [other for other in known if other not in (lang, "und")]
        return min(others, key=lambda other: same_language(other, lang), default="und")

    def session(self, saved: str | None = None) -> Session:
        """A new dialog, or one restored from `Session.to_json`."""
        return Session(self) if saved is None else Session.from_json(self, saved)

    def reviewed(self, phrasebook: str | Path, prefer: Preference = None) -> Model:
        """This model with the edits in a phrasebook. Conflicts are named on standard error.

        `prefer` settles them: for the "file", or for the "model".
        """
        return self._taking(read_review(Path(phrasebook).expanduser()), prefer)

    def _taking(self, sheet: Returned, prefer: Preference) -> Model:
        model, taken = self.with_review(sheet, prefer)
        for line in taken.lines():
            tell(line)
        return model

    def with_review(self, sheet: Returned, prefer: Preference) -> tuple[Model, Taken]:
        """This model with the edits in a phrasebook that has been read, and what came of them."""
        if not (old := self.concepts):
            raise DragomanError("This model has no concepts. experiment=concepts finds them.")
        if prefer not in (None, "file", "model"):
            raise unknown("preference", str(prefer), ["file", "model"])
        languages = [old.found.lang, self.other(old.found.lang)]
        folder = self.home.folder if self.home else None
        work = Reviewing(old.found.inventory, languages, old.decisions, old.reviews, folder)
        taken = work.take(sheet, prefer)
        concepts, _ = train(old.found, work.decisions, work.reviews, self.configs["concepts"])
        taken.notes += refused_edits(concepts.matcher.inventory, *languages)
        model = replace(self, concepts=concepts)
        model.home = self.home and replace(self.home, unsaved=(*self.home.unsaved, (sheet, prefer)))
        return model, taken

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
            {half: name for half, name in earlier.corpora.items() if half in kept} | self.corpora,
        )

    def save(self, folder: str | Path) -> None:
        """Store this model. Reviews that go back to its own folder join what is there by now."""
        folder = Path(folder).expanduser().resolve()
        store.check_place(folder)
        with store.locked(folder):
            model, home = self, self.home
            if home and home.folder == folder and home.unsaved and home.is_replaced():
                model = load(folder)
                for sheet, prefer in home.unsaved:
                    model = model._taking(sheet, prefer)
            store.save(model, model.configs, folder)
            if not home or home.folder == folder:
                # If others' reviews were joined, this model is still behind the stored one.
                self.home = (
                    Home(folder, home.stamp) if home and model is not self else Home.of(folder)
                )
        tell_what_is_not_kept(self.configs)


def load(folder: str | Path) -> Model:
    """Open a stored model."""
    folder = Path(folder).expanduser()
    home = Home.of(folder.resolve())  # first, so that a save in between is seen as one
    model: Model = store.load(folder)
    if isinstance(model, Model):  # and not a cached stage, which is stored alike
        model.home = home
    return model
