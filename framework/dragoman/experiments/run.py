"""What the parts of one experiment share: its settings, its data, and the model as it grows."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from propcache.api import cached_property

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.adaptation.training import TrainingSet
from dragoman.corpus.dialogs import Corpus, Source, load_dialogs, uses_demo
from dragoman.corpus.summary import announce
from dragoman.data import Dialog
from dragoman.errors import DragomanError
from dragoman.evaluation.estimate import Estimate
from dragoman.evaluation.memoised import EnginePool
from dragoman.evaluation.replay import Replay
from dragoman.experiments.languages import pair_of, spoken_language
from dragoman.experiments.trainer import Trainer, dialog_pipeline
from dragoman.registry import build
from dragoman.report.items import Items
from dragoman.report.sections import Section
from dragoman.runtime.engines import ENGINES, Engines
from dragoman.runtime.model import Model

# The keys of a config that a turn reads. Runs that differ in others can share a replay.
_LIVE_KEYS = *ENGINES, "fallback", "pipeline", "stage", "feature", "translation_lang", "nbest"


class Run:
    """One experiment. Components add to its `model`, and measures then read it."""

    model: Model
    corpus: Any
    summary: Any  # of the corpus, for the report
    clusters: Callable[[], list[dict[str, Any]]]  # the rows of clusters.jsonl

    def __init__(
        self, config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None
    ) -> None:
        self.config, self.sources, self.earlier = config, sources, earlier
        self.seed, self.is_demo = config["seed"], uses_demo(config, sources)
        self.is_two_way = "translation" in config["measures"]
        self.parts: dict[str, Any] = {}  # the components, by name
        self.data: dict[str, Sequence[object]] = {}  # what the signature hashes, by name
        self.notes: list[str] = []
        self.extras: dict[str, Callable[[], bytes]] = {}  # further output files, by name
        self.latency: dict[str, Any] = {}
        self._pool = EnginePool()

    def learning_dialogs(self) -> tuple[list[Dialog], list[Dialog]]:
        """Give the training and dev dialogs that engines may learn from."""
        return self.corpus.train, self.corpus.dev

    def condition(self, learned: bool = True, **changes: Any) -> Model:
        """Give a variant of the model to replay. Variants share their engines' work.

        Unless it has `learned`, its engines and stages are as they were before any `fit`.
        """
        configs = {
            half: {key: config[key] for key in _LIVE_KEYS if key in config}
            for half, config in self.model.configs.items()
        }
        fitted = self.model.fitted if learned else {}
        model = replace(self.model, configs=configs, fitted=fitted, **changes)
        model.engines = Engines(configs, fitted, wrap=self._pool.memoised)
        return model

    def time(self, replay: Replay, **changes: Any) -> None:
        """Measure the latency of the model as it will be stored, with nothing memoised."""
        if turns := self.config.get("timed_turns"):
            model = replace(self.model, **changes)
            model.engines = Engines(model.configs, model.fitted, wrap=self._pool.loaded)
            self.latency = replay.latency(model, turns)


class DialogRun(Run):
    """An experiment on dialogs, which always has dialog LMs."""

    def __init__(
        self, config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None
    ) -> None:
        super().__init__(config, sources, earlier)
        self.pipeline, self.policy = dialog_pipeline(config), build("policy", config["policy"])
        self.corpus: Corpus = load_dialogs(config, sources)
        self.summary = self.corpus.summary
        announce(self.summary)
        lang = config["lang"]
        if self.is_two_way:
            first, second = pair_of(config, self.corpus)
            self.config = config | {"lang": first, "translation_lang": second}
            lang = first if first in self.corpus.languages else None
        elif "speech" in config["measures"]:
            lang = spoken_language(config, self.corpus)
        self._lang, self.clusters = lang, lambda: self.trainer.assignments()
        if self.is_two_way:
            self.model = Model([first, second], {"dialog_lm": self.config | {"out": None}})
        else:
            stored = self.trainer.config | {"out": None}
            self.model = Model(self.trainer.languages, {"dialog_lm": stored})

    @cached_property
    def trainer(self) -> Trainer:
        return Trainer(self.config | {"lang": self._lang}, self.corpus, self.pipeline)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What the policy has tuned, by language."""
        return self.trainer.tune(self.policy)

    def adapted_lms(self, whole: TrainingSet) -> DialogLMs:
        if whole is self.trainer.final and self.model.dialog_lms:
            return self.model.dialog_lms
        return self.trainer.fit(self.policy, self.settings, whole).lms

    def baseline_lms(self, whole: TrainingSet) -> DialogLMs:
        return self.trainer.baseline(whole).lms

    @property
    def items(self) -> Items:
        """The training dialogs with their clusters, for the report."""
        return Items.of_dialogs(self.trainer.final, self.model.lms.terms)


class Part:
    """A component or a measure. Making one refuses whatever can be refused before any training."""

    needs: ClassVar[tuple[str, ...]] = ()  # the components that it cannot do without
    keys: ClassVar[tuple[str, ...]] = ()  # the settings that it reads, which only some presets have


@dataclass
class Findings:
    """What one measure found. `Result` explains the fields."""

    title: str
    conclusion: str
    notes: list[str]
    sections: list[Section]
    metrics: dict[str, Any]
    score: float | None = math.nan
    estimates: Callable[[], list[Estimate]] = field(default=list)


def check_count(config: Mapping[str, Any], key: str, least: int = 1) -> None:
    if not (type(config[key]) is int and config[key] >= least):
        raise DragomanError(f"{key} must be a whole number from {least}, not '{config[key]}'.")
