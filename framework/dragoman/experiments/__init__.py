"""The `experiment` kind of plugin, and the built-in tasks, each of which has a module here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib import import_module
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


class _BuiltIn:
    """Its settings are in its preset, and its module is imported only when it runs."""

    module: ClassVar[str]

    def run(
        self, config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None
    ) -> Result:
        return import_module(f"{__name__}.{self.module}").run(config, sources, earlier)


@dataclass
class DialogLM(_BuiltIn):
    """Language models that adapt at every turn, scored by perplexity."""

    module, items, maximised = "dialog_lm", "dialogs", False


@dataclass
class Speech(_BuiltIn):
    """The adapted language models in a recogniser and a translator, scored by WER and BLEU."""

    module, items, maximised = "speech", "dialogs", False


@dataclass
class Interpreter(_BuiltIn):
    """One model for both directions, with translators that learn from the corpus; by BLEU."""

    module, items, maximised = "interpreter", "dialogs", True


@dataclass
class Concepts(_BuiltIn):
    """A phrasebook from unlabelled utterances, scored by its classifier's accuracy."""

    module, items, maximised = "concepts", "utterances", True


@dataclass
class Robustness(_BuiltIn):
    """Concept accuracy against MT quality, as noise makes recognition worse."""

    module, items, maximised = "robustness", "utterances", True


@hookimpl
def register_experiment(register: Register) -> None:
    for task in DialogLM, Speech, Interpreter, Concepts, Robustness:
        register(task.module, task)
