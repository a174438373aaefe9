"""A model's engines and its verifier: which they are, and how they are built and called."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple, TypeAlias, TypeVar

from propcache.api import cached_property

from dragoman.errors import DragomanError, UnsupportedLanguage, engine_errors
from dragoman.interfaces import DialogContext
from dragoman.interfaces.engines import in_context, is_in_domain
from dragoman.meaning import Difference
from dragoman.registry import build, has_method
from dragoman.reranking import Feature
from dragoman.runtime.revisions import Revisions
from dragoman.verification import Encoder, Mismatch

T = TypeVar("T")
Config: TypeAlias = Mapping[str, Any]

ENGINES = ("recognizer", "translator", "synthesizer", "external_lm", "verifier")
PRESETS = "presets"  # the key of a model's config for the engines that no run named
DEFAULT_VERIFIER = {"name": "rules"}
DEFAULT_STAGES = (  # as in config.yaml, for a model whose config has no pipeline
    *("recognize", "rescore", "spoken_language", "restore_text"),
    *("phrasebook", "memory", "text_language", "mt", "rerank", "consistency", "speak"),
)
DEFAULT_FEATURES = "lm", "word", "unknown", "external", "consensus", "fuzzy"


class NamedStage(NamedTuple):
    name: str
    plugin: Any

    @property
    def phase(self) -> str | None:
        return getattr(self.plugin, "phase", None)


def speech_config(overrides: Sequence[str] = ()) -> dict[str, Any]:
    from dragoman.config.compose import compose_config, resolve
    from dragoman.config.unused import refuse_unused

    composed = compose_config(["experiment=speech", *overrides])
    refuse_unused(composed, overrides)
    return resolve(composed)


def config_at(config: Any, path: Sequence[str]) -> Any:
    """Give what a config has at a path of keys, or None."""
    for key in path:
        config = config[int(key)] if isinstance(config, list) else (config or {}).get(key)
    return config


@dataclass
class StrictVerifier:
    """Wraps a verifier, so that an exception or a missing result is an error and never a pass."""

    plugin: Any

    @classmethod
    def of(cls, config: Config) -> StrictVerifier:
        return cls(build("verifier", config.get("verifier") or DEFAULT_VERIFIER))

    def verify(self, source: str, translation: str, *languages: str) -> list[Mismatch]:
        with engine_errors("verifier"):
            return list(self.plugin.verify(source, translation, *languages))

    def for_people(self) -> StrictVerifier:
        """Give the verifier of people's translations, which the plugin may have."""
        with engine_errors("verifier"):
            has_one = has_method(self.plugin, "for_people")
            return StrictVerifier(self.plugin.for_people()) if has_one else self

    def checked(self, *languages: str) -> list[str]:
        """List the kinds that the plugin compares; none, if it does not say."""
        with engine_errors("verifier"):
            return (
                list(self.plugin.checked(*languages)) if has_method(self.plugin, "checked") else []
            )

    def encoder_for(self, *languages: str) -> Encoder | None:
        """Give the plugin's sentence encoder for a pair, if it has one."""
        with engine_errors("verifier"):
            has_one = has_method(self.plugin, "encoder_for")
            return self.plugin.encoder_for(*languages) if has_one else None

    def differences(self, text: str, wording: str, lang: str) -> list[Difference]:
        with engine_errors("verifier"):
            return list(self.plugin.differences(text, wording, lang))


@dataclass
class Engines:
    """Builds each engine when it is first needed. Later configs win, and the presets come last."""

    configs: Mapping[str, Config]
    fitted: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # keyed as `configs`
    revisions: Revisions = field(default_factory=Revisions)
    # Is given each engine with its kind, and gives what is to be called in its place.
    wrap: Callable[[str, Any], Any] = lambda kind, engine: engine

    def __post_init__(self) -> None:
        self.built: dict[str, list[Any]] = {}
        self.has_streamed = False  # whether a stream has had them load their models
        self._lock = Lock()

    @property
    def verifier(self) -> StrictVerifier:
        return StrictVerifier(self.of("verifier")[0])

    def of(self, kind: str) -> list[Any]:
        """Give the engine of this kind, and then its fallback for other languages."""
        if kind not in self.built:  # one that is built must not wait for one that is being built
            with self._lock, engine_errors(kind):
                if kind not in self.built:
                    engines = (self._build(kind, config) for config in self.chosen(kind) if config)
                    self.built[kind] = [self.wrap(kind, engine) for engine in engines]
        return self.built[kind]

    @cached_property
    def stages(self) -> list[NamedStage]:
        """The stages of a turn, in order."""
        stages = []
        for name, config in self.stage_configs().items():
            with engine_errors(f"stage '{name}'"):
                fitted = self.learned(f"stage.{name}", config)
                stages.append(NamedStage(name, fitted or build("stage", config)))
        return stages

    @cached_property
    def features(self) -> dict[str, Feature]:
        """The reranker's features by name: the built-in ones, and any other that a run listed."""
        configs = {name: {"name": name} for name in DEFAULT_FEATURES} | self._feature_configs()
        with engine_errors("feature"):
            return {name: build("feature", config) for name, config in configs.items()}

    @property
    def tuned_features(self) -> dict[str, Feature]:
        """Those of `features` that the config lists, for tuning to weigh."""
        return {name: self.features[name] for name in self._feature_configs()}

    def _feature_configs(self) -> dict[str, Config]:
        return dict(self.configs.get("dialog_lm", {}).get("feature", {}))

    def options_of(self, cls: type[T]) -> T | None:
        """Give the first stage that has the options of this class, if any does."""
        return next((each.plugin for each in self.stages if isinstance(each.plugin, cls)), None)

    def stage_configs(self) -> dict[str, Config]:
        """Give each stage's config, by name and in order. The latest pipeline holds."""
        latest = next((c for c in reversed(list(self.configs.values())) if "pipeline" in c), None)
        if latest is None:
            return {name: {"name": name} for name in DEFAULT_STAGES}
        return {name: latest["stage"][name] for name in latest["pipeline"]["stages"]}

    @cached_property
    def in_domain(self) -> Any:
        """The fitted translator that serves beside its plugin, if there is one."""
        config = self.chosen("translator")[0]
        learned = config and self.learned("translator", config)
        return self.wrap("translator", learned) if is_in_domain(learned) else None

    def has_learned(self, kind: str) -> bool:
        """Tell whether the engine that `of` gives has been fitted to the corpus."""
        config = self.chosen(kind)[0]
        learned = config and self.learned(kind, config)
        return learned is not None and not is_in_domain(learned)

    def first(self, kind: str, use: Callable[[Any], T], context: DialogContext | None = None) -> T:
        """`use` the first engine of this kind that supports the language.

        Whatever goes wrong is raised as a `DragomanError`.
        """
        problem = UnsupportedLanguage(f"This model has no {kind}.")
        for engine in self.of(kind):
            with engine_errors(kind):
                try:
                    result = use(in_context(engine, context))
                except UnsupportedLanguage as error:
                    problem = error
                else:
                    self.revisions.record(engine)
                    return result
        raise problem

    def chosen(self, kind: str) -> list[Config | None]:
        """Give the configs of the engine of this kind and of its fallback; None for no engine."""
        configs = [config for key, config in self.configs.items() if key != PRESETS]
        if not any(config.get(kind) for config in configs):
            configs.insert(0, self.presets(kind))
        places = configs, [config.get("fallback") or {} for config in configs]
        named = ([config[kind] for config in place if config.get(kind)] for place in places)
        return [found[-1] if found else None for found in named]

    def presets(self, *kinds: str) -> Config:
        """Give the model's own presets, or if it has none yet, the installed ones."""
        if PRESETS in self.configs:
            return self.configs[PRESETS]
        speaks = {"recognizer", "synthesizer"}.intersection(kinds)  # only these need Hydra
        speech = speech_config() if speaks else {}
        keys = "recognizer", "synthesizer", "fallback"
        return {key: speech.get(key) for key in keys} | {"verifier": DEFAULT_VERIFIER}

    def resolved(self) -> dict[str, dict[str, Any]]:
        """Give the configs to store: with the presets, and with each engine's revision."""
        configs = {PRESETS: self.presets(*ENGINES), **self.configs}
        return {key: self._pinned(config) for key, config in configs.items()}

    def _pinned(self, config: Config) -> dict[str, Any]:
        pinned = dict(config)
        if config.get("fallback"):
            pinned["fallback"] = self._pinned(config["fallback"])
        for kind in filter(config.get, ENGINES):
            # One that cannot be built here says why when it is used.
            with suppress(DragomanError), engine_errors(kind):
                pinned[kind] = self.revisions.pinned(kind, config[kind])
        return pinned

    def learned(self, kind: str, config: Config) -> Any:
        """Give what this plugin learned in the latest run that it learned in, or else None.

        `kind` is its place in a config: "translator", say, or "stage.NAME".
        """
        for key in reversed(list(self.configs)):
            is_same = config_at(self.configs[key], kind.split(".")) == config
            if is_same and kind in self.fitted.get(key, {}):
                return self.fitted[key][kind]
        return None

    def _build(self, kind: str, config: Config) -> Any:
        learned = self.learned(kind, config)
        if learned is None or is_in_domain(learned):
            return self.revisions.build(kind, config)
        return learned
