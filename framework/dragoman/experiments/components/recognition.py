"""Tunes how each language is recognised, on the lists and the audio that the corpus has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import call
from typing import Any

import numpy as np
from propcache.api import cached_property

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.adaptation.subdomains import turn_texts
from dragoman.adaptation.training import TrainingSet
from dragoman.data import Audio
from dragoman.errors import DragomanError, UnsupportedLanguage, engine_errors
from dragoman.evaluation.replay import Inputs, Replay
from dragoman.evaluation.tuning.list_tuning import ListTuning, ScoredList, Tuned, WithoutDialog
from dragoman.evaluation.tuning.search import hearing, tune_search
from dragoman.evaluation.tuning.weights import is_gain
from dragoman.experiments.languages import has_lists
from dragoman.experiments.run import DialogRun, Part
from dragoman.experiments.speech_inputs import (
    MAX_LISTS,
    SpeechInputs,
    dev_lists,
    first_lists,
    recorded,
)
from dragoman.parallel import parallel_map
from dragoman.progress import tell
from dragoman.registry import build, has_method
from dragoman.runtime.model import Model
from dragoman.runtime.turn.pipeline import TurnRun
from dragoman.speech.audio import RATE
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.out_of_domain import RescoringOptions
from dragoman.speech.score_scale import ScoreScale
from dragoman.speech.settings import AsrSettings, SpeechSettings
from dragoman.stored.hashes import text_hash

JACKKNIFE = 3  # parts of the training dialogs, each scored by LMs of the others
BACKGROUND, DIALOG = "background LM", "dialog"

Steps = dict[str, AsrSettings]  # each adds a part to the one before it, by that part's name


class RecognitionTuning(Part):
    """Gives the model its text restorers, and its settings for lists and for its recogniser.

    The `speech` measure has `inputs` of its own, which may be synthetic, and a baseline to tune.
    """

    keys = ("rescorer",)

    def __init__(self, run: DialogRun) -> None:
        self.run, config = run, run.config
        self._rescorer = config["rescorer"] and build("rescorer", config["rescorer"])
        self.inputs = SpeechInputs.of(run) if "speech" in config["measures"] else None

    def train(self) -> None:
        run, corpus = self.run, self.run.corpus
        languages = [run.model.lang] if self.inputs else list(run.model.lms.adapters)
        writing = {lang: self._restorer(lang) for lang in languages}
        run.model.speech = speech = SpeechSettings(writing=writing, corpus=text_hash(corpus.given))
        if self.inputs and self.inputs.dev.form != "text":
            self._tune_with_baseline(self.inputs.dev)
        for lang in run.model.lms.adapters:
            if lang not in speech.lists and has_lists([*corpus.train, *corpus.dev], lang):
                self._tune(dev_lists(corpus, lang))
        for lang in () if self.inputs else languages:
            try:
                if inputs := recorded(corpus.dev, lang):
                    self._tune(inputs)
            except DragomanError as error:  # translation needs no recording
                tell(f"The recogniser was not tuned for '{lang}'. {error}")

    def _restorer(self, lang: str) -> TextRestorer:
        corpus = self.run.corpus
        texts = [text for each in turn_texts(corpus.train, lang, corpus.languages) for text in each]
        return TextRestorer.fit(texts, self.run.pipeline.tokenizer_for(lang))

    def _tune(self, inputs: Inputs) -> None:
        tuner = RecognitionTuner(self.run, inputs, self._rescorer)
        settings = last(tuner.adapted()[0])
        # A few recordings show no gain, and are no reason to give up the settings from text.
        if inputs.form == "lists" or settings.uses_lm or settings.hints:
            tuner.keep(settings)

    def _tune_with_baseline(self, inputs: Inputs) -> None:
        tuner = RecognitionTuner(self.run, inputs, self._rescorer)
        tasks: list[Callable[[], Any]] = [tuner.adapted, tuner.baseline]
        # A recogniser's output is cached as it is made, so only lists are spread over workers.
        done = parallel_map(call, tasks, "Tuning") if inputs.form == "lists" else map(call, tasks)
        (self.adapted_steps, self.dev_wer), self.baseline_steps = done
        self.scale = tuner.scale
        tuner.keep(last(self.adapted_steps))


def last(steps: Steps) -> AsrSettings:
    return [*steps.values()][-1]


def transcribing(inputs: Inputs, model: Model) -> Replay:
    """Make a replay that stops at the transcript. A list needs no written form until MT."""
    unwritten = ["restore_text"] if inputs.form == "lists" else []
    return Replay.of(inputs, model.engines, "translating", *unwritten)


@dataclass
class RecognitionTuner:
    """Tunes one language's settings on dev inputs. Lists it learns from in training dialogs too."""

    run: DialogRun
    dev: Inputs
    rescorer: Any

    def __post_init__(self) -> None:
        [self._lang], self._trainer = self.dev.languages, self.run.trainer
        self._recognizer, self._is_fallback = None, False
        if self.dev.form == "audio":
            self._recognizer, self._is_fallback = _recognizer_for(self.run.condition(), self._lang)

    def keep(self, settings: AsrSettings) -> None:
        """Put settings in the run's model."""
        speech = self.run.model.speech
        assert speech
        if self.dev.form == "lists":
            speech.lists[self._lang] = settings
        else:
            speech.recognition[self._lang] = replace(settings, fallback=self._is_fallback)

    def adapted(self) -> tuple[Steps, float | None]:
        """Tune with the adapted LM, and then with hints. Give the steps that were kept.

        Also give the last one's dev WER, if any dev turn has words.
        """
        model = self.run.condition(dialog_lms=self.run.adapted_lms(self._trainer.tuning))
        if has_method(self._recognizer, "decode"):
            settings, wer = tune_search(transcribing(self.dev, model), model, self.run.seed)
            return {DIALOG: settings}, wer
        hinted = []
        if has_method(self._recognizer, "with_hints"):
            hinted = self._examples(model, self.dev, AsrSettings(hints=True))
        tuning = self._tuning(self.run.adapted_lms, model)
        tuned = tuning.best(self.rescorer)
        steps, errors = {DIALOG: self._scaled(tuned)}, self._by_turn(tuning.dev, tuned)
        if hinted:
            tuned = ListTuning([], hinted, tuning.features, tuning.seed).best(self.rescorer)
            dialog_of = [each.dialog for each in self.dev.turns[self._lang]]
            if is_gain(errors, fewer := self._by_turn(hinted, tuned), dialog_of, tuning.seed):
                steps["hints"], errors = replace(tuned.settings, hints=True), fewer
        return steps, float(errors.sum() / words) if (words := self._words.sum()) else None

    def baseline(self) -> Steps:
        """Tune with no use of the dialog. For an ablation, the rescorer's parts are steps too."""
        model = self.run.condition(dialog_lms=self.run.baseline_lms(self._trainer.tuning))
        if has_method(self._recognizer, "decode"):
            return {BACKGROUND: tune_search(transcribing(self.dev, model), model, self.run.seed)[0]}
        tuning = self._tuning(self.run.baseline_lms, model)
        steps = {"rescorer": self.rescorer} if self.rescorer else {}
        if self.run.config["ablation"] and has_method(self.rescorer, "parts"):
            steps = self.rescorer.parts()
        tuned = {name: tuning.best(WithoutDialog(step)) for name, step in steps.items()}
        return {name: self._scaled(t) for name, t in ({BACKGROUND: tuning.fusion} | tuned).items()}

    @cached_property
    def scale(self) -> ScoreScale | None:
        """The scale of the corpus's lists. A recogniser plugin gives natural logs."""
        if self.dev.form != "lists":
            return None
        dialogs = [*self._trainer.tuning.dialogs, *self.dev.dialogs]
        turns = (turn for dialog in dialogs for turn in dialog.turns if turn.lang == self._lang)
        return ScoreScale.fit(turn.nbest for turn in turns if turn.nbest)

    def _scaled(self, tuned: Tuned) -> AsrSettings:
        return replace(tuned.settings, scale=self.scale)

    def _tuning(self, lms_on: Callable[[TrainingSet], DialogLMs], model: Model) -> ListTuning:
        settings, train = AsrSettings(scale=self.scale), []
        if self.dev.form == "lists" and has_lists(self._trainer.tuning.dialogs, self._lang):
            for part, (whole, held) in enumerate(self._trainer.jackknife(JACKKNIFE), 1):
                if (inputs := first_lists(held, self._lang, MAX_LISTS // JACKKNIFE)).dialogs:
                    unseen = self.run.condition(dialog_lms=lms_on(whole))
                    train += self._examples(unseen, inputs, settings, part << 24)
        dev = self._examples(model, self.dev, settings)
        return ListTuning(train, dev, model.engines.tuned_features, self.run.seed)

    def _examples(
        self, model: Model, inputs: Inputs, settings: AsrSettings, first: int = 0
    ) -> list[ScoredList]:
        """Play dialogs with the recogniser's own output as history. They count from `first`."""
        options = model.engines.options_of(RescoringOptions) or RescoringOptions()
        examples, played = [], inputs.turns[self._lang]

        def add(number: int, run: TurnRun) -> None:
            if run.turn.hypotheses:
                nbest, (dialog, _, turn) = run.context.nbest_list(run.turn, options), played[number]
                examples.append(ScoredList(nbest, turn.text, first + dialog, number))

        transcribing(inputs, model).play(hearing(model, inputs, settings), "Listening", watch=add)
        return examples

    def _by_turn(self, dev: Sequence[ScoredList], tuned: Tuned) -> np.ndarray:
        """Count each dev turn's errors. A turn with no list loses all its words."""
        errors = self._words.copy()
        errors[[each.turn for each in dev]] = tuned.errors[len(tuned.errors) - len(dev) :]
        return errors

    @cached_property
    def _words(self) -> np.ndarray:
        tokenizer, played = self.run.pipeline.tokenizer_for(self._lang), self.dev.turns[self._lang]
        return np.array([len(tokenizer(each.turn.text)) for each in played], float)


def _recognizer_for(model: Model, lang: str) -> tuple[Any, bool]:
    """Give the recogniser that a session would use for a language, and whether it is a fallback."""
    first, *fallback = model.engines.of("recognizer")
    with suppress(UnsupportedLanguage), engine_errors("recognizer"):
        if fallback:
            first.engine.listen(Audio(np.zeros(RATE // 2, np.float32), RATE), lang)
        return first, False
    return fallback[0], True
