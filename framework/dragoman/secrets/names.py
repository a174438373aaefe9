"""Tells which options are secrets: those that a plugin declares so, and those named like one."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_type_hints

KeyPath = tuple[Any, ...]  # the keys and list indices that lead to a value

_SECRET = re.compile(
    r"(password|passwd|passphrase|secret|credential|cookie)s?$|authori[sz]ation$"
    r"|(^|_)(auth|bearer|jwt|pass|pw|pwd)$"
    r"|(api|app|access|auth|client|licen[cs]e|private|secret|session|subscription)_?(key|token)s?$"
    r"|(^|_)(key|token)$"
)
# After these words, a key is a mapping's, a token is a piece of text and a pass is a decoder's.
_ORDINARY = re.compile(
    r"(^|_)(cache|column|dialog|field|foreign|group|id|label|lang|language|public|sort|speaker|text"
    r"|translation)_key$"
    r"|(^|_)(blank|bos|cls|delimiter|end|eos|lang|language|mask|max|min|n|num|pad|per|prefix|sep"
    r"|separator|source|special|start|stop|target|task|unk|unknown)_token$"
    r"|(^|_)(first|second|single|two|high|low|band)_pass$"
)


def is_secret_name(name: str) -> bool:
    """True for `api_key`, `X-Auth-Token` or `dbPassword2`; false for `max_tokens` or `key_file`."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    joined = "_".join(words)
    return bool(_SECRET.search(joined)) and not _ORDINARY.search(joined)


@cache
def declarations(cls: type) -> dict[KeyPath, bool]:
    """What a dataclass says of its fields, as in `field(metadata={"secret": True})`."""
    found: dict[KeyPath, bool] = {}
    hints = get_type_hints(cls)
    for field in fields(cls):
        hint = hints.get(field.name)
        for inner in (hint, *getattr(hint, "__args__", ())):
            if isinstance(inner, type) and is_dataclass(inner) and inner is not cls:
                found |= {(field.name, *path): said for path, said in declarations(inner).items()}
        if "secret" in field.metadata:
            found[(field.name,)] = bool(field.metadata["secret"])
    return found


def declared(path: KeyPath, cls: type | None) -> bool | None:
    """Whether the plugin `cls` calls the option at `path` a secret, or None if it does not say."""
    said = declarations(cls) if cls else {}
    return next((said[path[:n]] for n in range(len(path), 0, -1) if path[:n] in said), None)


def is_secret(path: KeyPath, value: object, cls: type | None = None) -> bool:
    """Whether `value`, at `path` among the options of `cls`, is a secret or a part of one."""
    if value is None or isinstance(value, bool) or value in ("", 0, "???"):
        return False
    if (said := declared(path, cls)) is not None:
        return said
    return isinstance(value, str | int) and any(is_secret_name(str(key)) for key in path)


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Each value inside nested dicts and lists, with its path."""
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def map_leaves(value: Any, change: Callable[[KeyPath, Any], Any], path: KeyPath = ()) -> Any:
    """A copy of nested dicts and lists, with `change(path, leaf)` in place of each leaf."""
    if isinstance(value, Mapping):
        return {key: map_leaves(item, change, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [map_leaves(item, change, (*path, at)) for at, item in enumerate(value)]
    return change(path, value)
