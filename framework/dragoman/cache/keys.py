"""Keys for every cache: hashes of the values, options, files and code that a result came from."""

from __future__ import annotations

import hashlib
import site
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import scipy

from dragoman.data import Dialog, Utterance
from dragoman.files.fingerprints import named_files
from dragoman.registry import registry
from dragoman.stored import Stored

_HASHED_BY_REPR = str, int, float, np.generic, Enum, Path, Dialog, Utterance


class Unhashable(Exception):
    """A value's content cannot be hashed, so nothing computed from it may be cached."""


def digest(*values: object) -> str:
    """Hash values by content, alike in any process. A class or a function stands for its code."""
    hashed = hashlib.sha256(_environment())
    for piece in _pieces(values):
        hashed.update(piece)
    return hashed.hexdigest()


def identity(plugin: Any, without: Collection[str] = ()) -> list[Any]:
    """List what a plugin is hashed by: its code, version, options and the files they name.

    `without` names options that cannot change the result.
    """
    if not getattr(plugin, "cacheable", True):
        raise Unhashable(type(plugin).__name__)
    kind, names = type(plugin), [f.name for f in fields(plugin) if f.init and f.name not in without]
    options = {name: getattr(plugin, name) for name in names}
    return [kind, _origins(kind), options, named_files(options.values())]


def _origins(kind: type) -> list[str]:
    """Find the distribution and version that registers this class as a plugin, if any does."""
    plugins = (plugin for named in registry().plugins.values() for plugin in named.values())
    return [plugin.origin for plugin in plugins if plugin.cls is kind]


def _pieces(value: Any) -> Iterator[Any]:
    if value is None or isinstance(value, _HASHED_BY_REPR):
        yield f"{value!a};".encode()
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).data
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}]".encode()
        for item in value:
            yield from _pieces(item)
    else:
        yield from _pieces(_parts(value))


def _parts(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return ["mapping", *value.items()]
    if isinstance(value, scipy.sparse.csr_array):
        return ["csr", value.shape, value.data, value.indices, value.indptr]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, type | FunctionType) and "<" not in value.__qualname__:
        return [value.__module__, value.__qualname__, _source(value.__module__.partition(".")[0])]
    if registry().has(type(value)):
        return identity(value)
    if is_dataclass(value) and not isinstance(value, type) and getattr(value, "cacheable", True):
        values = [getattr(value, field.name) for field in fields(value) if field.init]
        # What a plugin fits may name files too, but its lists hold words.
        names = (v for v in values if isinstance(value, Stored) and isinstance(v, str))
        return [type(value), values, named_files(names)]
    raise Unhashable(type(value).__name__)


@cache
def _source(package: str) -> str:
    """Hash all of a top-level package's Python files, since an author edits them between runs."""
    module = sys.modules[package]
    if folders := getattr(module, "__path__", None):
        files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    elif file := getattr(module, "__file__", None):
        files = [Path(file)]
    else:
        raise Unhashable(package)
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _environment() -> bytes:
    """Describe our own code, and the version of every library, any of which a plugin may use."""
    folders = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    libraries = sorted(path.name for folder in folders for path in folder.glob("*.*-info"))
    return ascii([sys.version_info[:3], libraries, _source("dragoman")]).encode()
