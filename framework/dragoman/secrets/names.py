"""Decides which options are secrets: those that a plugin declares, and those named like one."""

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
    """Return whether a name suggests a secret, as `api_key` does and `max_tokens` does not."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    joined = "_".join(words)
    return bool(_SECRET.search(joined)) and not _ORDINARY.search(joined)


@cache
def declarations(cls: type) -> dict[KeyPath, bool]:
    """Return the `metadata={"secret": ...}` flags of a dataclass's fields, nested ones too."""
    flags: dict[KeyPath, bool] = {}
    hints = get_type_hints(cls)
    for field in fields(cls):
        hint = hints.get(field.name)
        for inner in (hint, *getattr(hint, "__args__", ())):
            if isinstance(inner, type) and is_dataclass(inner) and inner is not cls:
                flags |= {(field.name, *path): flag for path, flag in declarations(inner).items()}
        if "secret" in field.metadata:
            flags[(field.name,)] = bool(field.metadata["secret"])
    return flags


def declared(path: KeyPath, cls: type | None) -> bool | None:
    """Return whether the plugin `cls` declares the option at `path` secret; None if unstated."""
    flags = declarations(cls) if cls else {}
    return next((flags[path[:n]] for n in range(len(path), 0, -1) if path[:n] in flags), None)


def is_secret(path: KeyPath, value: object, cls: type | None = None) -> bool:
    """Return whether `value`, at `path` in the options of `cls`, is a secret or a part of one."""
    if value is None or isinstance(value, bool) or value in ("", 0, "???"):
        return False
    if (flag := declared(path, cls)) is not None:
        return flag
    return isinstance(value, str | int) and any(is_secret_name(str(key)) for key in path)


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each value inside nested dicts and lists, with its path."""
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def map_leaves(value: Any, change: Callable[[KeyPath, Any], Any], path: KeyPath = ()) -> Any:
    """Copy nested dicts and lists, with `change(path, leaf)` in place of each leaf."""
    if isinstance(value, Mapping):
        return {key: map_leaves(item, change, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [map_leaves(item, change, (*path, at)) for at, item in enumerate(value)]
    return change(path, value)
