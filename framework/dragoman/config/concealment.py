"""Replaces the secrets in a config with references to environment variables."""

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

# Stores a literal under a suggested variable's name, and returns the name that it used.
SecretStore = Callable[[str, str], str]

_ANY_REFERENCE = re.compile(rf"{REFERENCE.pattern}|\$\{{[\w.]+\}}")  # or one to another setting
_WITH_DEFAULT = re.compile(r"\$\{oc\.env: *(\w+) *,[^{}]*\}")


def concealed(
    config: Mapping[str, Any], literals: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Return a copy of a plain config that is safe to write, and still builds its plugins.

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


def referenced_values(config: Mapping[str, Any]) -> list[str | None]:
    """Return the current values of a concealed config's references, for hashing."""
    return [
        text.literals.get(match[1], os.environ.get(match[1]))
        for _, text in leaves(config)
        if isinstance(text, Reference)
        for match in REFERENCE.finditer(text)
    ]


def report_required_variables(config: Mapping[str, Any]) -> None:
    """Print the variables that a stored model will need in place of secrets given literally."""
    named = {match[1] for _, value in leaves(config) for match in REFERENCE.finditer(str(value))}
    if needed := sorted(variable for variable in named if variable.startswith(PREFIX)):
        tell(f"A model keeps no secret. To use this one later, set {', '.join(needed)}.")


def as_reference(
    path: KeyPath, written: Any, evaluate: Callable[[], Any], store_secret: SecretStore
) -> Any:
    """Return a reference to a secret. A literal value is first passed to `store_secret`."""
    if written == DEFAULT or is_reference(written, _ANY_REFERENCE):
        return written
    if not (value := evaluate()):
        return value
    with_default = _WITH_DEFAULT.fullmatch(str(written))
    return reference_to(
        store_secret(with_default[1] if with_default else variable_for(path), str(value))
    )


def secrets_in(config: Mapping[str, Any]) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the path and the unresolved value of each of a config's secrets."""
    return ((path, value) for path, value in leaves(config) if _is_secret_at(config, path, value))


def options_with_secret_variables(config: Mapping[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    """Yield other options that read a secret's variable, as in `https://h/?k=${oc.env:KEY}`."""
    secrets = dict(secrets_in(config))
    variables = {match[1] for value in secrets.values() for match in REFERENCE.finditer(str(value))}
    for path, value in leaves(config):
        cls, option = _plugin_at(config, path)
        if cls and path not in secrets and declared(option, cls) is None:
            named = {match[1] for match in REFERENCE.finditer(str(value))}
            if named & variables or any(map(is_secret_name, named)):
                yield path, value


def _is_secret_at(config: Mapping[str, Any], path: KeyPath, value: Any) -> bool:
    cls, option = _plugin_at(config, path)
    return is_secret(option, value, cls)


def _plugin_at(config: Mapping[str, Any], path: KeyPath) -> tuple[type | None, KeyPath]:
    """Return the innermost plugin on a path, if there is one, and the rest of the path."""
    innermost: tuple[type | None, KeyPath] = None, path
    node: Any = config
    kind = None
    for depth, key in enumerate(path[:-1], 1):
        node, kind = node[key], key if key in KINDS else kind
        name = node.get("name") if isinstance(node, Mapping) else None
        if kind and (plugin := registry().plugins[kind].get(str(name))):
            innermost = plugin.cls, path[depth:]
    return innermost
