"""One hook for each kind of plugin. Each calls `register(name, options_dataclass)`."""

from collections.abc import Callable
from pathlib import Path

from pluggy import HookimplMarker, HookspecMarker

hookspec = HookspecMarker("dragoman")
hookimpl = HookimplMarker("dragoman")

Register = Callable[[str, type], None]

__all__ = ["Register", "hookimpl"]


@hookspec
def register_featurizer(register: Register) -> None:
    """Items to features: see `dragoman.interfaces.Featurizer`."""


@hookspec
def register_distance(register: Register) -> None:
    """Features to a table of distances: see `dragoman.interfaces.Distance`."""


@hookspec
def register_clusterer(register: Register) -> None:
    """Vectors or a table to memberships: see `dragoman.interfaces.Clusterer`."""


@hookspec
def register_lm(register: Register) -> None:
    """Text and memberships to language models: see `dragoman.interfaces.LMBuilder`."""


@hookspec
def register_policy(register: Register) -> None:
    """The dialog so far to a scorer: see `dragoman.interfaces.Policy`."""


@hookspec
def register_tokenizer(register: Register) -> None:
    """Text to tokens: see `dragoman.interfaces.Tokenizer`."""


@hookspec
def register_reader(register: Register) -> None:
    """Files to a corpus: see `dragoman.interfaces.Reader`."""


@hookspec
def register_classifier(register: Register) -> None:
    """Utterances to ranked concepts: see `dragoman.interfaces.Classifier`."""


@hookspec
def register_translator(register: Register) -> None:
    """Text to n-best lists: see `dragoman.interfaces.Translator`."""


@hookspec
def register_recognizer(register: Register) -> None:
    """Audio to text: see `dragoman.interfaces.Recognizer`."""


@hookspec
def register_rescorer(register: Register) -> None:
    """A recogniser's n-best lists to better ones: see `dragoman.interfaces.Rescorer`."""


@hookspec
def register_synthesizer(register: Register) -> None:
    """Text to audio: see `dragoman.interfaces.Synthesizer`."""


@hookspec
def register_external_lm(register: Register) -> None:
    """Hypotheses to scores for n-best rescoring: see `dragoman.interfaces.ExternalLM`."""


@hookspec
def register_verifier(register: Register) -> None:
    """Two texts to how they differ: see `dragoman.interfaces.Verifier`."""


@hookspec
def register_stage(register: Register) -> None:
    """A turn to the same turn, one step further on: see `dragoman.pipeline.Stage`."""


@hookspec
def register_feature(register: Register) -> None:
    """An n-best list to a number for each hypothesis: see `dragoman.reranking.Feature`."""


@hookspec
def register_experiment(register: Register) -> None:
    """A config and a corpus to a model and a report: see `dragoman.experiments.Experiment`."""


@hookspec
def add_language(add: Callable[[str, Path], None]) -> None:
    """Word lists for the built-in verifier: call `add(language_code, folder)`."""
