"""The `experiment` kind of plugin, and the presets of the built-in experiment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

from dragoman.hookspecs import Register, hookimpl
from dragoman.registry import build, registry

if TYPE_CHECKING:
    from dragoman.corpus.dialogs import Source
    from dragoman.experiments.result import Result
    from dragoman.runtime.model import Model

__all__ = ["Experiment"]


class Experiment(Protocol):
    """Trains and evaluates a model. Its options are keys at the top of the config.

    An optional class variable `extends` names the preset whose settings it starts from.
    """

    items: ClassVar[Literal["dialogs", "utterances"]]  # it trains the dialog LMs, or the concepts
    maximised: ClassVar[bool]  # whether a higher `Result.score` is the better

    def run(
        self, config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None
    ) -> Result:
        """`sources` are the parts given in Python, and `earlier` is the model in `out`."""


def task_of(config: Mapping[str, Any]) -> Experiment:
    """Build the experiment that a config names as its `task`."""
    plugin = registry().get("experiment", str(config["task"]))
    options = {f.name: config[f.name] for f in fields(plugin.cls) if f.name in config}
    return build("experiment", {"name": plugin.name, **options})


class Preset:
    """A name for the one built-in experiment. Its file in conf/experiment has its settings."""

    items: ClassVar[str]

    def run(
        self, config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None
    ) -> Result:
        from dragoman.experiments.experiment import run  # it is slow to import

        return run(config, sources, earlier, self.items)


@dataclass
class DialogLM(Preset):
    """Language models that adapt at every turn, scored by perplexity."""

    items, maximised = "dialogs", False


@dataclass
class Speech(Preset):
    """The adapted language models in a recogniser and a translator, scored by WER and BLEU."""

    items, maximised = "dialogs", False


@dataclass
class Interpreter(Preset):
    """One model for both directions, with translators that learn from the corpus; by BLEU."""

    items, maximised = "dialogs", True


@dataclass
class Concepts(Preset):
    """A phrasebook from unlabelled utterances, scored by its classifier's accuracy."""

    items, maximised = "utterances", True


@dataclass
class Robustness(Preset):
    """Concept accuracy against MT quality, as noise makes recognition worse."""

    items, maximised = "utterances", True


@hookimpl
def register_experiment(register: Register) -> None:
    register("dialog_lm", DialogLM)
    register("speech", Speech)
    register("interpreter", Interpreter)
    register("concepts", Concepts)
    register("robustness", Robustness)
