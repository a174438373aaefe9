"""The checks that several kinds share."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar

from omegaconf import OmegaConf

from dragoman import store
from dragoman.errors import DragomanError
from dragoman.registry import Plugin, configured, flaw
from dragoman.stored import Stored, full_name
from dragoman.testing.checks import require, same
from dragoman.testing.elsewhere import process_for
from dragoman.testing.randomness import advance_global_state, global_state, other_generators

__tracebackhide__ = True

T = TypeVar("T")

_made: dict[tuple[type, int, str], tuple[Any, object]] = {}
_FIELDS = (
    "Only a Stored dataclass's fields are kept. Tuples come back as lists, and a dict's keys as "
    "strings."
)
_OWN_GENERATOR = (
    "Draw only from a generator made in the call, np.random.default_rng(seed), with the run's "
    "seed; where a kind is given none, be deterministic."
)


class Suite(ABC):
    kind: ClassVar[str]
    plugin: Any  # an instance, with the options to test

    @abstractmethod
    def outputs(self, plugin: Any, seed: int) -> Any:
        """All that the plugin makes of the sample, in a form that can be compared."""

    @property
    def usual(self) -> Any:
        """The outputs at seed 0."""
        return self._once("usual", lambda: self.outputs(self.plugin, 0))

    def _once(self, name: str, make: Callable[[], T]) -> T:
        """Shared by the checks of one plugin, for each of which pytest makes a new suite."""
        key = type(self), id(plugin := self.plugin), name
        if key not in _made:
            _made[key] = make(), plugin  # holding the plugin keeps its id unique
        return _made[key][0]

    def test_can_be_registered(self) -> None:
        cls = type(self.plugin)
        require(cls is not type, "Set `plugin` to an instance, such as Mine(), not to the class.")
        problem = flaw(self.kind, cls)
        require(not problem, f"It cannot be registered as a {self.kind}: {problem}.")
        require(
            not (cls.__doc__ or "").startswith(f"{cls.__name__}("),
            "It has no docstring. Give it one: `dragoman plugins` shows the first line.",
        )

    def test_options_fit_a_config(self) -> None:
        """A model keeps a plugin's options as JSON, and builds the plugin again from them."""
        cls: Any = type(self.plugin)
        require(not cls.__dataclass_params__.frozen, "Hydra cannot set a frozen class's options.")
        require(
            "name" not in [field.name for field in fields(cls)],
            "In a config, `name` selects the plugin. Call the option something else.",
        )
        try:
            held = OmegaConf.to_container(OmegaConf.structured(self.plugin), enum_to_str=True)
            again = configured(
                Plugin(self.kind, cls.__name__, cls, ""), json.loads(json.dumps(held))
            )
        except Exception as error:  # OmegaConf's, JSON's or the plugin's own
            raise AssertionError(
                f"Hydra cannot hold its options: {str(error).splitlines()[0]}. Use bool, int, "
                "float, str, None, and lists and dicts of them. Keep anything else in an "
                "attribute that __post_init__ sets, not in a field."
            ) from error
        require(
            same(asdict(again), asdict(self.plugin)),
            f"Its options come back from a config as {again}, not {self.plugin}. "
            "Leave the fields as they are in __post_init__.",
        )

    def test_repeats(self) -> None:
        first = self.usual  # before the state is noted, as an import may draw numbers
        advance_global_state()
        before = global_state()
        second = self.outputs(self.plugin, 0)
        require(
            global_state() == before,
            f"It uses the global random state of numpy.random or random. {_OWN_GENERATOR}",
        )
        require(
            same(first, second),
            "Two runs with one seed differ. Keep nothing from one call to the next. "
            + _OWN_GENERATOR,
        )


class TrainingSuite(Suite):
    """For the kinds that take part in training. They run on our own samples."""

    def test_repeats_in_another_process(self) -> None:
        cls, options = type(self.plugin), fields(self.plugin)
        ours = next(c for c in type(self).__mro__ if c.__module__.startswith("dragoman.testing"))
        values = {
            option.name: getattr(self.plugin, option.name) for option in options if option.init
        }
        require(
            same(self.usual, process_for(cls).outputs(ours, cls, values)),
            "Runs with one seed differ between processes. Python's hash() of a string, and the "
            "order of a set, change with each: use zlib.crc32 and sorted(). " + _OWN_GENERATOR,
        )

    def check_saving(self, fitted: Any, use: Callable[[Any], Any]) -> None:
        """`use` must give the same before `fitted` is saved, and after it is loaded."""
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
        require(same(expected, found), f"It gives other results after saving. {_FIELDS}")
        tags = {entry["type"] for entry in objects} & Stored.classes.keys()
        lost = [full_name(Stored.classes[t]) for t in tags - process_for(type(self.plugin)).tags]
        require(
            not lost,
            f"Opening a model would not find {', '.join(sorted(lost))}, since loading imports "
            "nothing. Define it, or import it, at the top level of the plugin's module.",
        )


class SeededSuite(TrainingSuite):
    """For the kinds that are given the run's seed."""

    # Whether results must vary with the seed. None finds out; False allows a fixed generator.
    random: bool | None = None

    def test_follows_the_seed(self) -> None:
        if self.random is False:
            return
        usual = self.usual
        if self.random is None:
            with other_generators(type(self.plugin).__module__):
                if same(usual, self.outputs(replace(self.plugin), 0)):
                    return
        require(
            any(not same(usual, self.outputs(replace(self.plugin), seed)) for seed in (1, 2, 3)),
            f"It is random, yet gives the same result for every seed. {_OWN_GENERATOR} "
            "If a fixed generator is meant, as for hashing, set `random = False` in the suite.",
        )
