"""References to environment variables, which stand for secrets wherever options are written."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from dragoman.errors import DragomanError
from dragoman.redaction import remember
from dragoman.secrets.names import KeyPath

# OmegaConf's syntax. A default other than null or nothing would itself be a secret.
REFERENCE = re.compile(r"""\$\{oc\.env: *(?P<variable>\w+) *(?:, *(?P<default>null|''|"") *)?\}""")
DEFAULT = "<default>"  # stands for a secret that is the plugin's own default
PREFIX = "DRAGOMAN_SECRET_"

references: dict[str, str] = {}  # secret value → the reference that stands for it


class Reference(str):
    """Text such as `Bearer ${oc.env:KEY}`, which is all that is printed or stored.

    A secret that was given literally travels with it, in memory only, as the variable's value.
    """

    literals: Mapping[str, str]

    def __new__(cls, text: str, literals: Mapping[str, str] | None = None) -> Reference:
        reference = super().__new__(cls, text)
        reference.literals = dict(literals or {})
        for variable, value in reference.literals.items():
            register_secret(value, reference_to(variable))
        return reference


def reference_to(variable: str) -> str:
    return f"${{oc.env:{variable}}}"


def variable_for(path: KeyPath) -> str:
    """Name the environment variable that supplies a secret which was given literally."""
    return PREFIX + re.sub(r"[^A-Z0-9]+", "_", "_".join(map(str, path)).upper())


def is_reference(value: object, pattern: re.Pattern[str] = REFERENCE) -> bool:
    """Return whether `value` holds only references, punctuation and a scheme such as Bearer."""
    if not (isinstance(value, str) and pattern.search(value)):
        return False
    return bool(re.fullmatch(r"([A-Za-z-]{1,16} )?[\W_]*", pattern.sub("", value)))


def revealed(text: str, option: str) -> str | None:
    """Replace each reference in `text` with its value. Errors call the text `option`."""
    literals = text.literals if isinstance(text, Reference) else {}

    def value_of(match: re.Match[str]) -> str:
        value = literals.get(match["variable"], os.environ.get(match["variable"]))
        if value is None and not match["default"]:
            raise _unset(match["variable"], option)
        return register_secret(value or "", match[0])

    value = REFERENCE.sub(value_of, text)
    only = REFERENCE.fullmatch(text)
    return None if only and only["default"] == "null" and not value else value


def register_secret(value: str, reference: str) -> str:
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
    """Escape `text`, so that OmegaConf does not interpolate it."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
