"""Keeps the secrets that models of version 0.2.0 hold from reaching any new file."""

from collections.abc import Mapping
from typing import Any

from dragoman.progress import tell
from dragoman.registry import plugin_at
from dragoman.secrets.names import KeyPath, is_secret, leaves, map_leaves
from dragoman.secrets.references import (
    DEFAULT,
    StandIn,
    is_reference,
    reference_for,
    register_secret,
    variables_in,
)


def concealed(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of a stored config that is safe to write, and still builds its plugins."""

    def conceal(path: KeyPath, value: Any) -> Any:
        cls, option = plugin_at(config, path)
        if not is_secret(option, value, cls) or value == DEFAULT or is_reference(value):
            return value
        stand_in = StandIn(reference_for(path))
        stand_in.value = register_secret(str(value), str(stand_in))
        return stand_in

    return dict(map_leaves(config, conceal))


def report_required_variables(config: Mapping[str, Any]) -> None:
    """Print the variables that a stored model will need in place of the secrets that it held."""
    stand_ins = (value for _, value in leaves(config) if isinstance(value, StandIn))
    if needed := sorted({name for each in stand_ins for name in variables_in(each)}):
        tell(f"A model keeps no secret. To use this one later, set {', '.join(needed)}.")
