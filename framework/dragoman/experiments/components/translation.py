"""The components that translate: a glossary, phrasebooks, a memory and rerankers."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.corpus.erasing import without_erased
from dragoman.corpus.selection import in_sentences, of_speakers
from dragoman.corpus.utterances import utterances_in
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import UnsupportedLanguage, engine_errors
from dragoman.evaluation.replay import Inputs, Replay
from dragoman.evaluation.tuning.rerankers import tune_rerankers
from dragoman.experiments.phrasebooks import PhrasebookTrainer
from dragoman.experiments.run import DialogRun, Part
from dragoman.glossary.reader import read_glossary
from dragoman.memory.exchange import read_memory, tell_unused
from dragoman.memory.memory import TranslationMemory
from dragoman.reranking import Reranker
from dragoman.review import phrasebook

NO_PHRASEBOOKS: dict[str, Any] = {"concepts": None, "reverse_concepts": None}
MAX_TUNING_TURNS = 600  # are enough for six weights, and each has its whole list checked


class GlossaryReading(Part):
    keys = ("glossary",)

    def __init__(self, run: DialogRun) -> None:
        self.run, file = run, run.config["glossary"]
        self._glossary = read_glossary(_path(file), run.model.languages) if file else None

    def train(self) -> None:
        self.run.model.glossary = self._glossary


class PhrasebookTraining(Part):
    """Trains a phrasebook for each language that the training file has text in."""

    keys = "concepts", "phrasebook", "concepts_from"

    def __init__(self, run: DialogRun) -> None:
        self.run, earlier, languages = run, run.earlier, run.model.languages
        books = earlier.phrasebooks if earlier else []
        unclaimed = [book for book in books if book.found.lang not in languages]
        self._trainers = []
        for source, target in languages, languages[::-1]:
            old = earlier.concepts_in(source) if earlier else None
            old = old or (unclaimed.pop(0) if unclaimed else None)
            utterances = whole = self._utterances(source, target)
            if run.config["concepts"]["sentences"]:
                utterances = in_sentences(whole, source, target)
            trainer = PhrasebookTrainer(run.config | run.config["concepts"], two_way=True)
            trainer.inherit(earlier, old, utterances, [source, target], whole)
            if utterances:
                self._trainers.append((trainer, utterances))

    def _utterances(self, source: str, target: str) -> list[Utterance]:
        settings = self.run.config["concepts"]
        if utterances := utterances_in(self.run.corpus.given, source, target):
            utterances = of_speakers({"train": utterances}, settings["speaker"])["train"]
        return utterances

    def train(self) -> None:
        run, model = self.run, self.run.model
        engines, counts = run.condition(learned=False).engines, WordCounts.of(run.corpus.given)
        places = [("concepts", phrasebook.FILE), ("reverse_concepts", phrasebook.REVERSE_FILE)]
        for (trainer, utterances), (component, file) in zip(self._trainers, places, strict=False):
            translator = _first_for(engines.of("translator"), *trainer.languages)
            trained = trainer.train(utterances, translator, engines.verifier, counts)
            setattr(model, component, trained.concepts)
            run.extras[file] = trained.workbook
            run.notes += trained.notes
        own = {"translation_lang": self._trainers[0][0].languages[1], "out": None}
        model.configs["concepts"] = run.config | run.config["concepts"] | own


def _first_for(translators: list[Any], source: str, target: str) -> Any:
    with engine_errors("translator"):
        for translator in translators:
            with suppress(UnsupportedLanguage):
                translator.nbest([], source, target, 1)
                return translator.engine
    return None


class MemoryBuilding(Part):
    """Stores the parallel training turns, and the units of the user's own memories."""

    keys = ("memory",)

    def __init__(self, run: DialogRun) -> None:
        self.run, setting = run, run.config["memory"]
        files = filter(None, setting if isinstance(setting, list) else [setting])
        units = (unit for file in files for unit in read_memory(_path(file), run.model.languages))
        self.units = without_erased(units)

    def train(self) -> None:
        memory = self._store(self.run.corpus.train)
        tell_unused(self.units, memory.entries[self.run.model.lang])

    def add_held_out(self) -> None:
        """Add the dialogs that were held out of the training file, now that they are scored."""
        if len(self.run.corpus.given) > len(self.run.corpus.train):
            self._store(self.run.corpus.given)

    def _store(self, dialogs: list[Dialog]) -> TranslationMemory:
        model, verifier = self.run.model, self.run.condition().engines.verifier
        model.memory = TranslationMemory.of(dialogs, self.units, model.languages, verifier)
        return model.memory


class RerankerTuning(Part):
    """Tunes the reranking of translations, on the dev dialogs' reference text."""

    keys = ("nbest",)

    def __init__(self, run: DialogRun) -> None:
        self.run = run

    def train(self) -> None:
        run = self.run
        run.model.rerankers, self.dev_bleu = self.tuned(run.adapted_lms(run.trainer.tuning))

    def tuned(self, lms: DialogLMs) -> tuple[dict[str, Reranker], dict[str, float]]:
        """Give the rerankers that are tuned with these LMs, and their dev BLEU, by target."""
        run = self.run
        model = run.condition(dialog_lms=lms, **NO_PHRASEBOOKS)
        if "speech" not in run.config["measures"]:
            inputs = in_both_directions(
                first_dialogs(run.corpus.dev, MAX_TUNING_TURNS), model.languages
            )
        elif run.parts["recognition"].inputs.translates:
            inputs = Inputs(run.corpus.dev[: run.config["dev_dialogs"]], [model.lang])
        else:
            return {}, {}
        return tune_rerankers(
            Replay.of(inputs, model.engines), model, run.config["nbest"], run.seed
        )


def first_dialogs(dialogs: list[Dialog], turns: int) -> list[Dialog]:
    """Take whole dialogs until they have so many turns."""
    before = accumulate((len(dialog.turns) for dialog in dialogs), initial=0)
    return [dialog for dialog, count in zip(dialogs, before, strict=False) if count < turns]


def in_both_directions(dialogs: list[Dialog], languages: list[str]) -> Inputs:
    """Play every turn as text. If one language is never spoken, play the translations too."""
    spoken = {turn.lang for dialog in dialogs for turn in dialog.turns}
    silent = [lang for lang in languages if lang not in spoken]

    def mirrored(dialog: Dialog) -> Dialog:
        turns = (Turn(t.translation or "", t.speaker, silent[0], t.text) for t in dialog.turns)
        return replace(dialog, turns=tuple(turns))

    return Inputs([*dialogs, *map(mirrored, dialogs if len(silent) == 1 else ())], languages)


def _path(setting: object) -> Path:
    return Path(str(setting)).expanduser()
