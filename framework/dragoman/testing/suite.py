"""The base classes of the suites, with the checks that several kinds of plugin share."""

import json
import pickle
import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar

import numpy as np
from omegaconf import OmegaConf

from dragoman.errors import DragomanError
from dragoman.registry import Plugin, configured, flaw
from dragoman.stored import store
from dragoman.stored.packing import Stored, full_name
from dragoman.testing.checks import same, skip_unless
from dragoman.testing.second_process import loadable_tags, outputs_there

__tracebackhide__ = True

T = TypeVar("T")

_cached: dict[tuple[type, int, str], tuple[Any, object]] = {}
_FIELDS = (
    "Only a Stored dataclass's fields are kept. Tuples come back as lists, and a dict's keys as "
    "strings."
)
_OWN_GENERATOR = (
    "Draw only from a generator made in the call, np.random.default_rng(seed), with the run's "
    "seed; where a kind is given none, be deterministic."
)


class Suite(ABC):
    """The checks for every kind of plugin."""

    kind: ClassVar[str]
    plugin: Any  # an instance, with the options to test

    @abstractmethod
    def outputs(self, plugin: Any, seed: int) -> Any:
        """Run the plugin on the sample, and return its results in a form that `same` compares."""

    @property
    def sample_outputs(self) -> Any:
        """The outputs at seed 0."""
        return self._cache("outputs", lambda: self.outputs(self.plugin, 0))

    def _cache(self, name: str, make: Callable[[], T]) -> T:
        """Make a value once for all checks of this plugin; pytest gives each a new suite."""
        key = type(self), id(plugin := self.plugin), name
        if key not in _cached:
            _cached[key] = make(), plugin  # holding the plugin keeps its id unique
        return _cached[key][0]

    def test_can_be_registered(self) -> None:
        cls = type(self.plugin)
        assert cls is not type, "Set `plugin` to an instance, such as Mine(), not to the class."
        problem = flaw(self.kind, cls)
        assert not problem, f"It cannot be registered as a {self.kind}: {problem}."
        assert not (cls.__doc__ or "").startswith(f"{cls.__name__}("), (
            "It has no docstring. Give it one: `dragoman plugins` shows the first line."
        )

    def test_options_fit_a_config(self) -> None:
        """Rebuild the plugin from its options as JSON, as a stored model does."""
        cls: Any = type(self.plugin)
        assert not cls.__dataclass_params__.frozen, "Hydra cannot set a frozen class's options."
        assert "name" not in [field.name for field in fields(cls)], (
            "In a config, `name` selects the plugin. Call the option something else."
        )
        try:
            held = OmegaConf.to_container(OmegaConf.structured(self.plugin), enum_to_str=True)
            options = json.loads(json.dumps(held))
            again = configured(Plugin(self.kind, cls.__name__, cls, ""), options)
        except Exception as error:  # OmegaConf's, JSON's or the plugin's own
            raise AssertionError(
                f"Hydra cannot hold its options: {str(error).splitlines()[0]}. Use bool, int, "
                "float, str, None, and lists and dicts of them. Keep anything else in an "
                "attribute that __post_init__ sets, not in a field."
            ) from error
        assert same(asdict(again), asdict(self.plugin)), (
            f"Its options come back from a config as {again}, not {self.plugin}. "
            "Leave the fields as they are in __post_init__."
        )

    def test_repeats(self) -> None:
        first = self.sample_outputs  # before the state is noted, as an import may draw numbers
        # Or a plugin that seeds a global generator would leave it just as its last run did.
        random.random(), np.random.random()
        before = _global_random_state()
        second = self.outputs(self.plugin, 0)
        assert _global_random_state() == before, (
            f"It uses the global random state of numpy.random or random. {_OWN_GENERATOR}"
        )
        assert same(first, second), (
            f"Two runs with one seed differ. Keep nothing between calls. {_OWN_GENERATOR}"
        )

    def check_saving(self, fitted: Any, use: Callable[[Any], Any]) -> None:
        """Check that `use(fitted)` gives the same after `fitted` is saved and loaded."""
        expected = use(fitted)
        with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            folder = Path(temporary, "model")
            try:
                store.save(fitted, {}, folder)
                found = use(store.load(folder))
            except (DragomanError, AttributeError, LookupError, TypeError, ValueError) as error:
                raise AssertionError(
                    f"It does not survive saving: {type(error).__name__}: {error} {_FIELDS}"
                ) from error
            objects = json.loads((folder / store.MANIFEST).read_bytes())["objects"]
        assert same(expected, found), f"It gives other results after saving. {_FIELDS}"
        tags = {entry["type"] for entry in objects} & Stored.classes.keys()
        lost = [full_name(Stored.classes[tag]) for tag in tags - loadable_tags(type(self.plugin))]
        assert not lost, (
            f"Opening a model would not find {', '.join(sorted(lost))}, since loading imports "
            "nothing. Define it, or import it, at the top level of the plugin's module."
        )


class TrainingSuite(Suite):
    """The checks for the kinds that take part in training, which run on our own samples."""

    def test_repeats_in_another_process(self) -> None:
        # The author's subclass may be local to a test, and so unknown to the other process.
        ours = next(c for c in type(self).__mro__ if c.__module__.startswith("dragoman.testing"))
        options = {f.name: getattr(self.plugin, f.name) for f in fields(self.plugin) if f.init}
        assert same(self.sample_outputs, outputs_there(ours, type(self.plugin), options)), (
            "Runs with one seed differ between processes. Python's hash() of a string, and the "
            f"order of a set, change with each: use zlib.crc32 and sorted(). {_OWN_GENERATOR}"
        )


class SeededSuite(TrainingSuite):
    """The checks for the kinds that are given the run's seed."""

    random = False  # whether its results must vary with the seed

    def test_follows_the_seed(self) -> None:
        skip_unless(self.random, "it is not declared random. If it is, set `random = True`")
        others = (self.outputs(replace(self.plugin), seed) for seed in (1, 2, 3))
        assert not all(same(self.sample_outputs, other) for other in others), (
            f"It is declared random, yet gives the same result for every seed. {_OWN_GENERATOR}"
        )


def _global_random_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))
