"""Fills secrets into a plugin's options, and keeps them out of the objects that are stored."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import fields
from functools import reduce
from operator import getitem
from typing import Any, NoReturn

from dragoman.errors import DragomanError
from dragoman.redaction import MIN_DISTINCTIVE_LENGTH, remember
from dragoman.secrets.names import KeyPath, is_secret, map_leaves
from dragoman.secrets.references import (
    DEFAULT,
    REFERENCE,
    escaped,
    reference_for,
    references,
    register_secret,
    revealed,
)


def with_values(
    options: Mapping[str, Any], defaults: Mapping[str, Any], cls: type, kind: str
) -> dict[str, Any]:
    """Return a plugin's options with their secrets filled in, escaped for OmegaConf."""

    def fill(path: KeyPath, given: Any) -> Any:
        option = ".".join(map(str, (kind, *path)))
        value = _default(path, defaults, option) if given == DEFAULT else given
        if isinstance(value, str) and REFERENCE.search(value):
            value = revealed(value, option)
        elif not is_secret(path, value, cls):
            return value
        elif given == DEFAULT:
            register_secret(str(value), reference_for((kind, *path)))
        else:  # not from a run's config, as in a conformance suite, so it has no reference
            remember(str(value))
        return escaped(value) if isinstance(value, str) else value

    return dict(map_leaves(options, fill))


def _default(path: KeyPath, defaults: Mapping[str, Any], option: str) -> Any:
    try:
        return reduce(getitem, path, defaults)
    except (LookupError, TypeError):
        raise DragomanError(f"{option} has no default. Give it a value.") from None


class Withheld(str):
    """The text of a field that held a secret, with a reference in the secret's place."""


def public_fields(holder: Any) -> dict[str, Any]:
    """Return a dataclass's init fields for storing, as `Withheld` where they hold a secret."""
    cls = type(holder)
    values = {field.name: getattr(holder, field.name) for field in fields(holder) if field.init}
    if cls.__module__.partition(".")[0] in ("dragoman", "dragoman_plugins"):
        return values  # ours hold no secret, but do hold words, one of which may spell a secret
    known = sorted(references, key=len, reverse=True)

    def public(path: KeyPath, value: Any) -> Any:
        if isinstance(value, Unavailable):
            return Withheld(value.reference)
        if not isinstance(value, str | int):
            return value
        held = [secret for secret in known if secret in str(value)]
        if held and not is_secret(path, value, cls):  # then it may be a word of the corpus
            held = [s for s in held if len(s) >= MIN_DISTINCTIVE_LENGTH and not s.isalpha()]
        if not held:
            return value
        pattern = "|".join(map(re.escape, held))
        return Withheld(re.sub(pattern, lambda match: references[match[0]], str(value)))

    return dict(map_leaves(values, public))


def restored(withheld: str) -> str | Unavailable | None:
    """Return a withheld field's value from the environment, or `Unavailable` if it is unset."""
    try:
        return revealed(withheld, "An option that this model was trained with")
    except DragomanError as error:
        return Unavailable(withheld, str(error))


class Unavailable:
    """A placeholder for a secret whose variable is unset. The model opens; any use raises."""

    def __init__(self, reference: str, problem: str) -> None:
        self.reference, self._problem = reference, problem

    def _raise(self, *_: object) -> NoReturn:
        raise DragomanError(self._problem)

    __getattr__ = _raise
    __str__ = __format__ = __add__ = __radd__ = __len__ = __getitem__ = __eq__ = __hash__ = _raise
