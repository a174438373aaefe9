"""References to environment variables, which stand for secrets wherever options are written."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from dragoman.errors import DragomanError
from dragoman.secrets.names import KeyPath
from dragoman.secrets.redaction import remember

# OmegaConf's spelling. A default other than null or nothing would itself be a secret.
REFERENCE = re.compile(r"""\$\{oc\.env: *(?P<variable>\w+) *(?:, *(?P<default>null|''|"") *)?\}""")
DEFAULT = "<default>"  # stands for a secret that is the plugin's own default
PREFIX = "DRAGOMAN_SECRET_"

references: dict[str, str] = {}  # what stood for each value that a plugin was given


class Reference(str):
    """Text such as `Bearer ${oc.env:KEY}`, which is all that is printed or stored.

    A secret that was given literally travels with it, in memory only, as the variable's value.
    """

    literals: Mapping[str, str]

    def __new__(cls, text: str, literals: Mapping[str, str] | None = None) -> Reference:
        reference = super().__new__(cls, text)
        reference.literals = dict(literals or {})
        for variable, value in reference.literals.items():
            note(value, reference_to(variable))
        return reference


def reference_to(variable: str) -> str:
    return f"${{oc.env:{variable}}}"


def variable_for(path: KeyPath) -> str:
    """The variable that supplies a secret which was given literally, and so was not stored."""
    return PREFIX + re.sub(r"[^A-Z0-9]+", "_", "_".join(map(str, path)).upper())


def is_reference(value: object, pattern: re.Pattern[str] = REFERENCE) -> bool:
    """Whether `value` holds references and nothing else but punctuation and a scheme's name."""
    if not (isinstance(value, str) and pattern.search(value)):
        return False
    return bool(re.fullmatch(r"([A-Za-z-]{1,16} )?[\W_]*", pattern.sub("", value)))


def revealed(text: str, option: str) -> str | None:
    """`text` with the value of each variable that it refers to. Errors name it as `option`."""
    literals = text.literals if isinstance(text, Reference) else {}

    def value_of(found: re.Match[str]) -> str:
        value = literals.get(found["variable"], os.environ.get(found["variable"]))
        if value is None and not found["default"]:
            raise _unset(found["variable"], option)
        return note(value or "", found[0])

    value = REFERENCE.sub(value_of, text)
    only = REFERENCE.fullmatch(text)
    return None if only and only["default"] == "null" and not value else value


def note(value: str, reference: str) -> str:
    """Record that `reference` stands for the secret `value`, and return the value."""
    if value:
        remember(value)
        references[value] = reference
    return value


def _unset(variable: str, option: str) -> DragomanError:
    if variable.startswith(PREFIX):
        return DragomanError(
            f"{option} is a secret, so the value that it was given was not kept. "
            f"Set the environment variable {variable} to it."
        )
    return DragomanError(f"{option} comes from the environment variable {variable}. Set it.")


def escaped(text: str) -> str:
    """`text` as OmegaConf must be given it, so as not to interpolate."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
