"""Tunes how a recogniser's output is rescored, for any experiment that has speech."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from propcache.api import cached_property

from dragoman.adaptation.subdomains import turn_texts
from dragoman.adaptation.training import TrainingSet
from dragoman.corpus.dialogs import Corpus
from dragoman.data import Dialog
from dragoman.evaluation.speech.asr_outputs import AsrOutputs, from_turns
from dragoman.evaluation.speech.conditions import tune_search
from dragoman.evaluation.speech.list_tuning import Example, ListTuning, Tuned, WithoutDialog
from dragoman.evaluation.speech.mert import is_gain
from dragoman.evaluation.speech.simulation import Simulation
from dragoman.experiments.trainer import Trainer
from dragoman.interfaces import Tokenizer
from dragoman.registry import has_method
from dragoman.runtime.model import Model
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.score_scale import ScoreScale
from dragoman.speech.settings import AsrSettings, SpeechSettings

JACKKNIFE = 3  # parts of the training dialogs, each scored by LMs of the others
MAX_LISTS = 30_000  # to train on; and a fifth as many to tune on
BACKGROUND, DIALOG = "background LM", "dialog"


def has_lists(dialogs: Iterable[Dialog], lang: str) -> bool:
    return any(t.nbest is not None and t.lang == lang for d in dialogs for t in d.turns)


def dev_lists(corpus: Corpus, lang: str) -> AsrOutputs:
    return from_turns(_at_most(corpus.dev, lang, MAX_LISTS // 5), lang)


def fit_restorer(corpus: Corpus, lang: str, tokenizer: Tokenizer) -> TextRestorer:
    texts = [text for each in turn_texts(corpus.train, lang, corpus.languages) for text in each]
    return TextRestorer.fit(texts, tokenizer)


@dataclass
class RecognitionTuner:
    """Tunes one language's settings, on the dev dialogs that `simulation` has.

    Where those have lists from the corpus, it learns from the training dialogs' lists too.
    """

    trainer: Trainer
    adapted_on: Callable[[TrainingSet], Model]  # trains the adapted LMs
    simulation: Simulation
    rescorer: Any

    def __post_init__(self) -> None:
        self._lang = self.simulation.asr.lang

    def adapted(self) -> tuple[dict[str, AsrSettings], float | None]:
        """Tune with the adapted LM, and then with hints. Give the steps that were kept, by name.

        Also give the last one's dev WER, if any dev turn has words.
        """
        model, simulation = self.adapted_on(self.trainer.tuning), self.simulation
        if simulation.restorer:  # for the hints
            model = replace(model, speech=SpeechSettings(writing={self._lang: simulation.restorer}))
        if simulation.asr.is_searched():
            settings, wer = tune_search(simulation, model)
            return {DIALOG: settings}, wer
        hinted = []
        if has_method(simulation.recognizer, "with_hints") and not simulation.asr.listed:
            hinted = self._examples(model, simulation.asr, AsrSettings(hints=True))
        tuning = self._tuning(self.adapted_on, model)
        tuned = tuning.best(self.rescorer)
        steps, errors = {DIALOG: self._scaled(tuned)}, self._by_turn(tuning.dev, tuned)
        if hinted:
            tuned = ListTuning([], hinted, tuning.seed).best(self.rescorer)
            if is_gain(errors, fewer := self._by_turn(hinted, tuned)):
                steps["hints"], errors = replace(tuned.settings, hints=True), fewer
        return steps, float(errors.sum() / words) if (words := self._words.sum()) else None

    def baseline(self, parts: bool) -> dict[str, AsrSettings]:
        """Tune with no use of the dialog. Give each step by name; with `parts`, the rescorer's."""
        model = self.trainer.baseline(self.trainer.tuning)
        if self.simulation.asr.is_searched():
            return {BACKGROUND: tune_search(self.simulation, model)[0]}
        tuning = self._tuning(self.trainer.baseline, model)
        steps = {"rescorer": self.rescorer} if self.rescorer else {}
        if parts and has_method(self.rescorer, "parts"):
            steps = self.rescorer.parts()
        tuned = {name: tuning.best(WithoutDialog(step)) for name, step in steps.items()}
        return {name: self._scaled(t) for name, t in ({BACKGROUND: tuning.fusion} | tuned).items()}

    @cached_property
    def scale(self) -> ScoreScale | None:
        """The scale of the corpus's lists. A recogniser plugin gives natural logs."""
        if not self.simulation.asr.listed:
            return None
        dialogs = [*self.trainer.tuning.dialogs, *self.simulation.asr.dialogs]
        turns = (turn for dialog in dialogs for turn in dialog.turns if turn.lang == self._lang)
        return ScoreScale.fit(turn.nbest for turn in turns if turn.nbest)

    def _scaled(self, tuned: Tuned) -> AsrSettings:
        return replace(tuned.settings, scale=self.scale)

    def _tuning(self, model_on: Callable[[TrainingSet], Model], model: Model) -> ListTuning:
        asr, settings, train = self.simulation.asr, AsrSettings(scale=self.scale), []
        if asr.listed and has_lists(self.trainer.tuning.dialogs, self._lang):
            for part, (whole, held) in enumerate(self.trainer.jackknife(JACKKNIFE), 1):
                if lists := _at_most(held, self._lang, MAX_LISTS // JACKKNIFE):
                    given = from_turns(lists, self._lang)
                    train += self._examples(model_on(whole), given, settings, part << 24)
        return ListTuning(train, self._examples(model, asr, settings), self.trainer.config["seed"])

    def _examples(
        self, model: Model, asr: AsrOutputs, settings: AsrSettings, first: int = 0
    ) -> list[Example]:
        """Play dialogs with the recogniser's own output as history. They count from `first`."""
        lists, spoken = replace(self.simulation, asr=asr).lists(model, settings), asr.spoken
        return [
            Example(found, spoken[n][1].text, first + spoken[n][0], n) for n, found in lists.items()
        ]

    def _by_turn(self, dev: Sequence[Example], tuned: Tuned) -> np.ndarray:
        """Count each dev turn's errors. A turn with no list loses all its words."""
        errors = self._words.copy()
        errors[[each.turn for each in dev]] = tuned.errors[len(tuned.errors) - len(dev) :]
        return errors

    @cached_property
    def _words(self) -> np.ndarray:
        tokenizer = self.trainer.tuning.pipeline.tokenizer_for(self._lang)
        return np.array([len(tokenizer(t.text)) for _, t in self.simulation.asr.spoken], float)


def last(steps: dict[str, AsrSettings]) -> AsrSettings:
    return [*steps.values()][-1]


def tune_on_lists(tuner: RecognitionTuner, languages: Iterable[str]) -> dict[str, AsrSettings]:
    """Tune as `tuner` does, for each of these languages that has lists in the corpus."""
    corpus, found = tuner.trainer.corpus, {}
    for lang in languages:
        if has_lists([*corpus.train, *corpus.dev], lang):
            simulation = replace(tuner.simulation, asr=dev_lists(corpus, lang), restorer=None)
            found[lang] = last(replace(tuner, simulation=simulation).adapted()[0])
    return found


def _at_most(dialogs: Iterable[Dialog], lang: str, lists: int) -> list[Dialog]:
    """Take the dialogs that have lists in a language, until there are this many lists."""
    taken = []
    for dialog in dialogs:
        if lists > 0 and (
            count := sum(t.nbest is not None and t.lang == lang for t in dialog.turns)
        ):
            taken.append(dialog)
            lists -= count
    return taken
