"""Applies Hydra overrides to a stored model's engines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from dragoman.errors import DragomanError, unknown
from dragoman.glossary.reader import read_glossary
from dragoman.glossary.terms import Glossary
from dragoman.languages import closest
from dragoman.registry import registry
from dragoman.runtime.engines import ENGINES, Config, Engines, config_at, speech_config
from dragoman.speech.settings import SpeechSettings

CHANGEABLE = ("recognizer", "translator", "synthesizer", "verifier", "fallback", "translation_lang")
PIPELINE_KEYS = "pipeline", "stage"
Keys = tuple[str, ...]  # a path in a config, such as ("fallback", "recognizer", "model")


def with_glossary(
    overrides: Sequence[str], glossary: Glossary | None, languages: Sequence[str]
) -> tuple[list[str], Glossary | None]:
    """Take `glossary=FILE` and `glossary=null` out of the overrides, and give the glossary."""
    others = []
    for override in overrides:
        key, _, value = override.lstrip("+~").partition("=")
        if key != "glossary":
            others.append(override)
        elif (path := value.strip("'\"")) in ("", "null"):
            glossary = None
        else:
            glossary = read_glossary(Path(path).expanduser(), languages)
    return others, glossary


def overridden(engines: Engines, overrides: Sequence[str]) -> dict[str, Any]:
    """Give the model's config of changes, with those that `overrides` make.

    `translator=NAME` starts from that plugin's defaults. An option alone changes the model's own
    engine, which keeps its other options and its revision.
    """
    changes = dict(engines.configs.get("changes", {}))
    if of_stages := [override for override in overrides if _path(override)[0] in PIPELINE_KEYS]:
        changes |= _with_stages(engines, of_stages)
    overrides = [override for override in overrides if override not in of_stages]
    paths = [_path(override) for override in overrides]
    own = _named(engines)
    options = {place: [p for p in paths if _place(p) == place] for place in map(_place, paths)}
    kept = [place for place, named in options.items() if place in own and place not in named]
    composed = speech_config([*(_choice(place, own[place]["name"]) for place in kept), *overrides])

    for place, named in options.items():
        config = own[place] if place in kept else config_at(composed, place)
        for path in named if place in kept else ():
            config = _replaced(config, path[len(place) :], config_at(composed, path))
        if place in own and not _differences(own[place], config):
            continue
        if place in kept and len(place) == 1 and engines.learned(place[0], own[place]) is not None:
            raise DragomanError(
                f"This model's {place[0]} learned from the corpus, so its options are fixed. "
                f"Train it again with them, or add {place[0]}={config['name']} to use one "
                "that has learned nothing."
            )
        changes = _replaced(changes, place, config)
        fallback = ("fallback", *place)
        if fallback in own and fallback not in options:  # it may have come from the presets
            changes = _replaced(changes, fallback, own[fallback])
    return changes


def _with_stages(engines: Engines, overrides: Sequence[str]) -> dict[str, Any]:
    """Give the pipeline after these overrides. A stage that it had keeps its other options."""
    own = engines.stage_configs()
    composed = speech_config([f"pipeline.stages=[{','.join(own)}]", *overrides])
    stages = {name: own.get(name, config) for name, config in composed["stage"].items()}
    for _, name, *option in (path for path in map(_path, overrides) if path[0] == "stage"):
        if name in own and engines.learned(f"stage.{name}", own[name]) is not None:
            raise DragomanError(
                f"This model's stage '{name}' learned from the corpus, so its options are fixed. "
                "Train it again with them."
            )
        stages[name] = _replaced(
            stages[name], tuple(option), config_at(composed["stage"][name], option)
        )
    return {"pipeline": composed["pipeline"], "stage": stages}


def check_target(overrides: Sequence[str], target: str, changes: Config) -> None:
    """Refuse a `translation_lang` that is not the model's `target`, which its training fixed."""
    if ("translation_lang",) in map(_path, overrides):
        asked = str(changes["translation_lang"])
        if asked != target and not closest(asked, [target]):
            raise DragomanError(
                f"This model translates into '{target}', so it would ignore translation_lang="
                f"{asked}. Train one for that language, with another `out`."
            )


def still_valid(speech: SpeechSettings, before: Engines, after: Engines) -> SpeechSettings:
    """Drop the settings that were tuned for an engine whose scores would now differ."""
    first, fallback = (
        is_same_engine("recognizer", old, new)
        for old, new in zip(before.chosen("recognizer"), after.chosen("recognizer"), strict=True)
    )
    recognition = {
        lang: each
        for lang, each in speech.recognition.items()
        if first and (fallback or not each.fallback)
    }
    return replace(speech, recognition=recognition)


def is_same_engine(kind: str, old: Config | None, new: Config | None) -> bool:
    """Tell whether two configs differ only in options that are marked as those of the search."""
    changed = _differences(old, new)
    plugin = old and registry().plugins[kind].get(old["name"])
    return changed <= {
        f.name for f in (fields(plugin.cls) if plugin else ()) if f.metadata.get("search")
    }


def _differences(old: Config | None, new: Config | None) -> set[str]:
    """Name the options that differ. A model's bare name is the same as any revision of it."""
    if not (old and new) or old["name"] != new["name"]:
        return set() if old == new else {"name"}
    return {
        key
        for key in {*old, *new}
        if old.get(key) != new.get(key) and not str(old.get(key)).startswith(f"{new.get(key)}@")
    }


def _path(override: str) -> Keys:
    """Give the place in the config that an override sets."""
    path = tuple(override.lstrip("+~").partition("=")[0].rpartition("@")[2].split("."))
    if path[0] not in (*CHANGEABLE, *PIPELINE_KEYS) or path == ("stage",):
        raise unknown(
            "setting",
            path[0],
            [*CHANGEABLE, "glossary", "weights", "pipeline.stages", "stage.NAME"],
        )
    return path


def _place(path: Keys) -> Keys:
    return path[: 2 if path[0] == "fallback" else 1]


def _named(engines: Engines) -> dict[Keys, Any]:
    """Give the config of each engine and fallback that the model has."""
    named: dict[Keys, Any] = {}
    for kind in ENGINES:
        named[kind,], named["fallback", kind] = engines.chosen(kind)
    return {place: config for place, config in named.items() if config}


def _choice(place: Keys, name: str) -> str:
    """Write the override that puts a plugin in this place of the speech preset."""
    if len(place) == 1:
        return f"{place[0]}={name}"
    return f"{'' if config_at(speech_config(), place) else '+'}{place[1]}@{'.'.join(place)}={name}"


def _replaced(config: Any, path: Keys, value: Any) -> Any:
    """Copy a config, with another value in one place."""
    if not path:
        return value
    if isinstance(config, list):
        at = int(path[0])
        return [
            *config[:at],
            _replaced(config_at(config, path[:1]), path[1:], value),
            *config[at + 1 :],
        ]
    return {**(config or {}), path[0]: _replaced(config_at(config, path[:1]), path[1:], value)}
