"""Refuses a setting that nothing would read, so that none is ignored in silence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from omegaconf import DictConfig, OmegaConf

from dragoman.config.compose import compose_config
from dragoman.errors import DragomanError, unknown
from dragoman.registry import KINDS, LISTED_KINDS, registry

# Any model keeps these for its sessions, whether or not its experiment calls them.
_ENGINES = "recognizer", "translator", "synthesizer", "external_lm", "verifier"
_WITHOUT_DIALOG_LMS = "concepts", "robustness"


def refuse_unused(composed: DictConfig, overrides: Sequence[str]) -> None:
    """Raise for a setting that the experiment does not have, or does not use.

    Hydra refuses an unknown key itself, unless `+` adds it. An added key is of use if it is an
    engine, a plugin's option, a condition to compare, or what an interpolation refers to.
    """
    config: Any = OmegaConf.to_container(composed)
    task = config["task"]
    for key in ("policy", "cluster_lang") if task in _WITHOUT_DIALOG_LMS else ():
        if config.get(key):
            raise DragomanError(f"experiment={task} would ignore '{key}'. Leave that out.")
    for each in overrides:
        kind, name, *_ = [*each.lstrip("+").partition("=")[0].split("."), ""]
        if kind in LISTED_KINDS and name:
            section, key = LISTED_KINDS[kind]
            if name not in (config[section][key] or ()):
                raise DragomanError(f"'{each}' would be ignored: {section}.{key} lacks '{name}'.")
    keys = (each.lstrip("+").partition("=")[0] for each in overrides if each.startswith("+"))
    added = {key.rpartition("@")[2].partition(".")[0] for key in keys} - {"compare", "experiment"}
    added = {key for key in added & config.keys() if not re.search(rf"\$\{{{key}\b", str(config))}
    if not added:
        return
    preset: Any = OmegaConf.to_container(compose_config([f"experiment={task}"]))
    known = dict.fromkeys([*_ENGINES, "reader"]) | preset | {"fallback": dict.fromkeys(_ENGINES)}
    for key, valid in _unknown_keys({key: config[key] for key in sorted(added)}, known, ""):
        problem = f"experiment={task} would ignore '{key}'."
        raise DragomanError(f"{problem} {unknown('setting', key, valid)}")


def _unknown_keys(
    config: Mapping[str, Any], known: Mapping[str, Any], prefix: str
) -> Iterator[tuple[str, list[str]]]:
    """Yield each key that is not `known`, as a dotted path, with the valid ones beside it."""
    for key, value in config.items():
        if key not in known:
            yield f"{prefix}{key}", [f"{prefix}{name}" for name in known]
        elif isinstance(value, Mapping) and (inner := _keys_of(key, value, known[key])):
            yield from _unknown_keys(value, inner, f"{prefix}{key}.")


def _keys_of(key: str, value: Mapping[str, Any], preset: Any) -> Mapping[str, Any]:
    """Give the keys of a plugin's options, or of a preset's mapping; none if any key may be."""
    if key in KINDS and (plugin := registry().plugins[key].get(value.get("name", ""))):
        return dict.fromkeys(["name", *(option.name for option in fields(plugin.cls))])
    return preset if isinstance(preset, Mapping) and key not in KINDS else {}
