"""Hashes of what a result was made from: values, plugins' options and files, and code."""

from __future__ import annotations

import hashlib
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import scipy

from dragoman.data import Dialog, Utterance
from dragoman.fingerprints import named_files
from dragoman.registry import registry
from dragoman.stored import Stored


class Opaque(Exception):
    """A value whose content cannot be told, so that nothing made from it may be reused."""


def digest(*values: object) -> str:
    """Equal for equal content, in any process. A class or a function stands for its code."""
    hashed = hashlib.sha256(_environment())
    for piece in _pieces(values):
        hashed.update(piece)
    return hashed.hexdigest()


def _pieces(value: Any) -> Iterator[Any]:
    if value is None or isinstance(value, str | int | float | np.generic | Dialog | Utterance):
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
    if is_dataclass(value) and not isinstance(value, type) and getattr(value, "cacheable", True):
        values = [getattr(value, field.name) for field in fields(value) if field.init]
        return [type(value), values, _files(value, values)]
    raise Opaque(type(value).__name__)


def _files(holder: object, values: list[Any]) -> list[str]:
    """A plugin's options may name files. So may what it fits, whose lists, though, hold words."""
    if registry().has(type(holder)):
        return named_files(values)
    return named_files(v for v in values if isinstance(holder, Stored) and isinstance(v, str))


@cache
def _source(package: str) -> str:
    """All of a top-level package's Python files, since an author edits them between runs."""
    module = sys.modules[package]
    if folders := getattr(module, "__path__", None):
        files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    elif file := getattr(module, "__file__", None):
        files = [Path(file)]
    else:
        raise Opaque(package)
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _environment() -> bytes:
    """Our own code, and the version of every library, any of which a plugin may use."""
    libraries = sorted(p.name for p in Path(sysconfig.get_path("purelib")).glob("*.dist-info"))
    return ascii([sys.version_info[:3], libraries, _source("dragoman")]).encode()
