"""Keeps secrets out of a config: each is given as `${oc.env:VARIABLE}`, and stays unresolved."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, ListConfig, OmegaConf, read_write

from dragoman.errors import DragomanError
from dragoman.registry import KINDS, plugin_at, registry
from dragoman.secrets.names import KeyPath, declared, is_secret, is_secret_name, leaves, map_leaves
from dragoman.secrets.references import (
    DEFAULT,
    REFERENCE,
    escaped,
    is_reference,
    reference_for,
    variables_in,
)

_OTHER_SETTING = re.compile(r"\$\{[\w.]+\}")


def as_written(config: DictConfig | ListConfig) -> Any:
    """Return a node as plain values, without resolving its interpolations."""
    return OmegaConf.to_container(config, resolve=False, enum_to_str=True)


def refuse_literal_overrides(overrides: Sequence[str]) -> None:
    """Raise for a secret in the overrides, which Hydra quotes in its errors, logs and files."""
    for override in overrides:
        for path, value in _values_set_by(override):
            hidden = value == DEFAULT or is_reference(_OTHER_SETTING.sub("${oc.env:X}", str(value)))
            if not hidden and _is_secret_for_any_plugin(path, value):
                raise _literal_secret(path)


def _values_set_by(override: str) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each value in an override, with its path. A sweep has several for one path."""
    key, _, text = override.partition("=")
    path = tuple(re.findall(r"[^.@\[\]]+", key.lstrip("+~")))
    try:
        parsed = OverridesParser.create().parse_override(override).value()
    except HydraException:  # Hydra's own error will quote it, so judge whatever may be a key
        names = re.findall(r"([\w-]+)['\"]?\s*[:=]", text)
        parsed = ChoiceSweep(list=[text, dict.fromkeys(names, text)])
    for choice in parsed.list if isinstance(parsed, ChoiceSweep) else [parsed]:
        for inner, value in leaves(choice, path):
            yield inner, value.text if isinstance(value, QuotedString) else value


def _is_secret_for_any_plugin(path: KeyPath, value: Any) -> bool:
    """Whether an option is a secret whichever plugin is chosen, since none is known yet."""
    verdicts = [
        is_secret(path[at:], value, plugin.cls)
        for kind in set(path) & set(KINDS)
        for plugin in registry().plugins[kind].values()
        for at, key in enumerate(path)
        if key in getattr(plugin.cls, "__dataclass_fields__", ())
    ]
    return all(verdicts) if verdicts else is_secret(path, value)


def with_secrets_unresolved(config: DictConfig) -> DictConfig:
    """Return a copy in which each secret resolves to its `${oc.env:…}`. Raise if one has none."""
    config, written = deepcopy(config), as_written(config)
    variables = secret_variables(written)
    for path, text in leaves(written):
        if variables.intersection(variables_in(text)) and _may_hold_secret(written, path, text):
            parent = reduce(getitem, path[:-1], config)
            with read_write(parent):
                parent[path[-1]] = REFERENCE.sub(lambda match: escaped(match[0]), text)
    for path, value in secrets_in(written):
        if _OTHER_SETTING.search(str(value)):
            value = reduce(getitem, path, config)
        if value and value != DEFAULT and not is_reference(value):
            raise _literal_secret(path)
    return config


def without_literal_secrets(config: Mapping[str, Any]) -> dict[str, Any]:
    """Copy a config for storing, with a reference in the place of any secret's own value."""
    literal = {
        path for path, value in secrets_in(config) if value != DEFAULT and not is_reference(value)
    }
    return map_leaves(config, lambda path, value: reference_for(path) if path in literal else value)


def secret_variables(config: Mapping[str, Any]) -> set[str]:
    """Name the environment variables that a config's secrets read, or that are named like one."""
    of_secrets = {name for _, value in secrets_in(config) for name in variables_in(value)}
    every = {name for _, value in leaves(config) for name in variables_in(value)}
    return of_secrets | set(filter(is_secret_name, every))


def secrets_in(config: Mapping[str, Any]) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the path and the value of each of a config's secrets."""
    for path, value in leaves(config):
        cls, option = plugin_at(config, path)
        if is_secret(option, value, cls):
            yield path, value


def _may_hold_secret(config: Mapping[str, Any], path: KeyPath, text: str) -> bool:
    """Whether a setting is a secret, or an option that may quote one, as a URL's query does."""
    cls, option = plugin_at(config, path)
    return is_secret(option, text, cls) or (cls is not None and declared(option, cls) is None)


def _literal_secret(path: KeyPath) -> DragomanError:
    option = ".".join(map(str, path))
    return DragomanError(
        f"{option} is a secret, so its value may not stand in a config. Put the value in an "
        f"environment variable, and write '{option}=${{oc.env:VARIABLE}}', with those quotes."
    )
