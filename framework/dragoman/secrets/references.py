"""References to environment variables, which stand for secrets wherever options are written."""

import os
import re

from dragoman.errors import DragomanError
from dragoman.redaction import remember
from dragoman.secrets.names import KeyPath

# OmegaConf's syntax. A default other than null or nothing would itself be a secret.
REFERENCE = re.compile(r"""\$\{oc\.env: *(?P<variable>\w+) *(?:, *(?P<default>null|''|"") *)?\}""")
DEFAULT = "<default>"  # stands for a secret that is the plugin's own default

references: dict[str, str] = {}  # secret value → the reference that stands for it


def reference_for(path: KeyPath) -> str:
    """Make a reference for a secret that came from no variable, named for its option."""
    option = re.sub(r"[^A-Z0-9]+", "_", "_".join(map(str, path)).upper())
    return f"${{oc.env:DRAGOMAN_SECRET_{option}}}"


def variables_in(value: object) -> list[str]:
    """Name the environment variables that `value` refers to."""
    return [match["variable"] for match in REFERENCE.finditer(str(value))]


def is_reference(value: object) -> bool:
    """Return whether `value` holds only references, punctuation and a scheme such as Bearer."""
    if not (isinstance(value, str) and REFERENCE.search(value)):
        return False
    return bool(re.fullmatch(r"([A-Za-z-]{1,16} )?[\W_]*", REFERENCE.sub("", value)))


def revealed(text: str, option: str) -> str | None:
    """Replace each reference in `text` with its value. Errors call the text `option`."""

    def value_of(match: re.Match[str]) -> str:
        variable = match["variable"]
        if variable not in os.environ and not match["default"]:
            raise DragomanError(f"{option} comes from the environment variable {variable}. Set it.")
        return register_secret(os.environ.get(variable, ""), match[0])

    value = REFERENCE.sub(value_of, text)
    only = REFERENCE.fullmatch(text)
    return None if only and only["default"] == "null" and not value else value


def register_secret(value: str, reference: str) -> str:
    """Record that `reference` stands for the secret `value`, and return the value."""
    if value:
        remember(value)
        references[value] = reference
    return value


def escaped(text: str) -> str:
    """Escape `text`, so that OmegaConf does not interpolate it."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
