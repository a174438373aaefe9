"""Puts references in place of the secrets in a config."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from dragoman.progress import tell
from dragoman.registry import KINDS, registry
from dragoman.secrets.names import KeyPath, declared, is_secret, is_secret_name, leaves, map_leaves
from dragoman.secrets.references import (
    DEFAULT,
    PREFIX,
    REFERENCE,
    Reference,
    is_reference,
    reference_to,
    variable_for,
)

# Takes a variable's name and a literal, and gives the variable that now stands for the literal.
Keeper = Callable[[str, str], str]

_ANY_REFERENCE = re.compile(rf"{REFERENCE.pattern}|\$\{{[\w.]+\}}")  # or one to another setting
_WITH_DEFAULT = re.compile(r"\$\{oc\.env: *(\w+) *,[^{}]*\}")


def concealed(
    config: Mapping[str, Any], literals: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """A copy of a config of plain values that is safe to write, and that still builds its plugins.

    `literals` holds the values of any variables that stand for secrets which were given literally.
    """

    def conceal(path: KeyPath, value: Any) -> Any:
        if isinstance(value, Reference) or value == DEFAULT:
            return value
        if _is_secret_at(config, path, value) and not is_reference(value):
            variable = variable_for(path)
            return Reference(reference_to(variable), {variable: str(value)})
        if isinstance(value, str) and (named := {m[1] for m in REFERENCE.finditer(value)}):
            return Reference(
                value, {v: given for v, given in (literals or {}).items() if v in named}
            )
        return value

    return dict(map_leaves(config, conceal))


def values_behind(config: Mapping[str, Any]) -> list[str | None]:
    """What a concealed config's references stand for now, for a hash of all that a result needs."""
    return [
        text.literals.get(found[1], os.environ.get(found[1]))
        for _, text in leaves(config)
        if isinstance(text, Reference)
        for found in REFERENCE.finditer(text)
    ]


def tell_what_is_not_kept(config: Mapping[str, Any]) -> None:
    """Say which variables a stored model will need, in place of secrets given literally."""
    named = {found[1] for _, value in leaves(config) for found in REFERENCE.finditer(str(value))}
    if needed := sorted(variable for variable in named if variable.startswith(PREFIX)):
        tell(f"A model keeps no secret. To use this one later, set {', '.join(needed)}.")


def as_reference(path: KeyPath, written: Any, evaluate: Callable[[], Any], keep: Keeper) -> Any:
    """A secret as it was written, if that is a reference, and otherwise one to its kept value."""
    if written == DEFAULT or is_reference(written, _ANY_REFERENCE):
        return written
    if not (value := evaluate()):
        return value
    with_default = _WITH_DEFAULT.fullmatch(str(written))
    return reference_to(keep(with_default[1] if with_default else variable_for(path), str(value)))


def secrets_in(config: Mapping[str, Any]) -> Iterator[tuple[KeyPath, Any]]:
    """The secrets of a config, as they are written."""
    return ((path, value) for path, value in leaves(config) if _is_secret_at(config, path, value))


def options_with_secret_variables(config: Mapping[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    """Other options that read a secret's variable, such as `https://host/?k=${oc.env:API_KEY}`."""
    secrets = dict(secrets_in(config))
    variables = {found[1] for value in secrets.values() for found in REFERENCE.finditer(str(value))}
    for path, value in leaves(config):
        cls, option = _plugin_at(config, path)
        if cls and path not in secrets and declared(option, cls) is None:
            named = {found[1] for found in REFERENCE.finditer(str(value))}
            if named & variables or any(map(is_secret_name, named)):
                yield path, value


def _is_secret_at(config: Mapping[str, Any], path: KeyPath, value: Any) -> bool:
    cls, option = _plugin_at(config, path)
    return is_secret(option, value, cls)


def _plugin_at(config: Mapping[str, Any], path: KeyPath) -> tuple[type | None, KeyPath]:
    """The innermost plugin on a path, if there is one, and the rest of the path."""
    found: tuple[type | None, KeyPath] = None, path
    node: Any = config
    kind = None
    for depth, key in enumerate(path[:-1], 1):
        node, kind = node[key], key if key in KINDS else kind
        name = node.get("name") if isinstance(node, Mapping) else None
        if kind and (plugin := registry().plugins[kind].get(str(name))):
            found = plugin.cls, path[depth:]
    return found
