"""Keeps secrets from Hydra, which prints and saves its overrides and configs as they are."""

import os
import re
from collections.abc import Sequence
from copy import deepcopy
from functools import partial, reduce
from operator import getitem
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, Glob, Override, Quote, QuotedString, Sweep
from hydra.errors import HydraException
from omegaconf import DictConfig, ListConfig, OmegaConf, flag_override
from omegaconf.errors import OmegaConfBaseException

from dragoman.config.concealment import (
    SecretStore,
    as_reference,
    options_with_secret_variables,
    secrets_in,
)
from dragoman.errors import DragomanError
from dragoman.redaction import MASK, remember
from dragoman.registry import KINDS, registry
from dragoman.secrets.names import KeyPath, is_secret, is_secret_name, leaves, map_leaves
from dragoman.secrets.references import REFERENCE, escaped

_ECHOES = ("hydra", "overrides"), ("hydra", "job")  # where Hydra repeats the command line


def export(variable: str, value: str) -> str:
    """Put a literal in the environment, which a launcher's workers inherit. Return its name."""
    name, number = variable, 1
    while os.environ.setdefault(name, value) != value:  # a sweep may try several values
        name = f"{variable}_{(number := number + 1)}"
    remember(value)
    return name


def concealed_overrides(overrides: Sequence[str], store_secret: SecretStore) -> list[str]:
    """Return the overrides, with a reference in place of each secret that is given literally."""
    return [_concealed_override(line, overrides, store_secret) for line in overrides]


def _concealed_override(line: str, overrides: Sequence[str], store_secret: SecretStore) -> str:
    target, _, written = line.partition("=")
    path = tuple(re.findall(r"[^.\[\]]+", target.lstrip("+~")))
    try:
        [override] = OverridesParser.create().parse_overrides([line])
    except HydraException:
        names = re.findall(r"([\w-]+)['\"]?\s*[:=]", written)  # the keys of a dict
        if not (_may_be_secret(path, written, overrides) or any(map(is_secret_name, names))):
            return line
        override = None
    if override is None:  # raised here, so as not to chain an exception that quotes the value
        raise DragomanError(
            f"The value of {target} cannot be parsed, and is not shown, since it holds a secret. "
            "Put quotes around the secret, as in \"KEY='VALUE'\", or use 'KEY=${oc.env:VARIABLE}'."
        )

    def conceal(at: KeyPath, value: Any) -> Any:
        text = value.text if isinstance(value, QuotedString) else value
        if isinstance(text, Sweep | Glob) or not _may_be_secret(at, text, overrides):
            return value
        try:
            reference = as_reference(at, text, lambda: OmegaConf.create([text])[0], store_secret)
        except OmegaConfBaseException:  # it needs the whole config, or is wrong
            remember(text)
            return value
        return value if reference == text else reference

    parsed = override.value()
    given = parsed.list if isinstance(parsed, ChoiceSweep) else [parsed]
    hidden = [map_leaves(value, conceal, path) for value in given]
    if hidden == given:
        return line
    if override.is_delete():
        return target
    return f"{target}={','.join(_as_override_value(value) for value in hidden)}"


def _as_override_value(value: Any) -> str:
    def quoted(_: KeyPath, leaf: Any) -> Any:
        return QuotedString(leaf, Quote.single) if isinstance(leaf, str) else leaf

    return Override._get_value_element_as_str(map_leaves(value, quoted))


def _may_be_secret(path: KeyPath, value: Any, overrides: Sequence[str]) -> bool:
    """Return whether an override may set a secret.

    Nothing is composed yet, so this checks the plugins that the overrides name, or else all.
    """
    starts = [at for at, key in enumerate(path) if key in KINDS]
    if not starts:
        return is_secret(path, value)
    kind, inner = path[starts[-1]], path[starts[-1] + 1 :]
    words = set(re.findall(r"[\w-]+", " ".join(line.partition("=")[2] for line in overrides)))
    candidates = [
        (plugin, inner[at:])
        for plugin in registry().plugins[kind].values()
        for at, key in enumerate(inner)
        if key in getattr(plugin.cls, "__dataclass_fields__", ())
    ]
    named = [(plugin, option) for plugin, option in candidates if plugin.name in words]
    verdicts = [is_secret(option, value, plugin.cls) for plugin, option in named or candidates]
    return any(verdicts) if verdicts else is_secret(inner, value)


def replace_literals(config: DictConfig, store_secret: SecretStore) -> None:
    """Put a reference in place of each secret that a config holds literally."""
    replacements = [
        (
            path,
            written,
            as_reference(path, written, partial(reduce, getitem, path, config), store_secret),
        )
        for path, written in secrets_in(as_written(config))
    ]
    for path, written, reference in replacements:
        if reference != written:
            _set(config, path, reference)


def with_references_unresolved(config: DictConfig) -> tuple[DictConfig, dict[str, str]]:
    """Return a copy whose secrets resolve to references, and their literals by variable."""
    config, literals = deepcopy(config), dict[str, str]()

    def store_secret(variable: str, value: str) -> str:
        literals[variable] = value
        return variable

    replace_literals(config, store_secret)
    written = as_written(config)
    for path, text in [*secrets_in(written), *options_with_secret_variables(written)]:
        _set(config, path, REFERENCE.sub(lambda match: escaped(match[0]), text))
    return config, literals


class ConcealingLoader(ConfigLoaderImpl):
    """A config loader that conceals the secrets in YAML files. Launchers send it to workers."""

    def load_configuration(self, *args: Any, **kwargs: Any) -> DictConfig:
        config = super().load_configuration(*args, **kwargs)
        replace_literals(config, export)
        # Sweeps often name their folders by it, and Hydra resolves such a path more than once.
        job = config.hydra.job
        job.override_dirname = as_written(job)["override_dirname"].replace("${", "{")
        return config


class MaskingLoader(ConfigLoaderImpl):
    """A config loader that masks secrets, for `--resolve`, which would print their values."""

    def load_configuration(self, *args: Any, **kwargs: Any) -> DictConfig:
        config = super().load_configuration(*args, **kwargs)
        written = as_written(config)
        echoes = [
            (p, text) for p, text in leaves(written) if p[:2] in _ECHOES and "${" in str(text)
        ]
        for path, text in [*options_with_secret_variables(written), *echoes]:
            _set(config, path, REFERENCE.sub(MASK, text))
        for path, _ in secrets_in(written):
            _set(config, path, MASK)
        return config


def as_written(config: DictConfig | ListConfig) -> Any:
    """Return a node as plain values, without resolving its interpolations."""
    return OmegaConf.to_container(config, resolve=False, enum_to_str=True)


def _set(config: DictConfig, path: KeyPath, value: Any) -> None:
    parent = reduce(getitem, path[:-1], config)
    with flag_override(parent, "readonly", False):
        parent[path[-1]] = value
