"""Serialises fitted objects as JSON and plain arrays, with no pickle."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from threading import RLock
from typing import Any, ClassVar, TypeAlias

import numpy as np
import scipy

from dragoman.errors import DragomanError
from dragoman.secrets.fields import Withheld, public_fields, restored

Fields: TypeAlias = dict[str, Any]
# `np.load` reads a header with `ast`, which in Python 3.11 can fail if two threads use it at once.
NUMPY_LOAD_LOCK = RLock()


class Stored:
    """Base of a dataclass that goes into a stored model: `class Mine(Stored, tag="pkg.mine")`.

    Fields may hold JSON values, lists, dicts with string keys, NumPy arrays, SciPy CSR arrays and
    other `Stored` objects. The tag names the class in the manifest, so the class may move or be
    renamed. Loading imports nothing: it builds only classes that are already defined.
    """

    tag: ClassVar[str]
    classes: ClassVar[dict[str, type[Stored]]] = {}

    def __init_subclass__(cls, tag: str | None = None) -> None:
        if tag:
            cls.tag = tag
            # Installing a package must never change what the tags in stored models mean.
            holder = Stored.classes.get(tag, cls)
            if _is_ours(cls) or not _is_ours(holder):
                Stored.classes[tag] = cls


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("dragoman", "dragoman_plugins")


def full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


class Packer:
    """Turns objects into JSON. `save_array` gets each array's file name and the array.

    What is shared is written once.
    """

    def __init__(self, save_array: Callable[[str, np.ndarray], None]) -> None:
        self._save_array = save_array
        self.objects: list[dict[str, Any]] = []
        self._seen: dict[int, tuple[int, object]] = {}  # holding the object keeps its id unique

    def pack(self, value: Any) -> Any:
        if isinstance(value, Withheld):
            return {"secret": str(value)}
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self.pack(item) for item in value]
        if isinstance(value, dict):
            return {"dict": {key: self.pack(item) for key, item in value.items()}}
        if id(value) not in self._seen:
            self.objects.append(self._describe(value))
            self._seen[id(value)] = len(self.objects) - 1, value
        return {"object": self._seen[id(value)][0]}

    def _describe(self, value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            self._save_array(f"{len(self.objects)}.npy", value)
            return {"type": "array"}
        if isinstance(value, scipy.sparse.csr_array):
            parts = [value.data, value.indices, value.indptr, value.shape]
            return {"type": "csr", "parts": self.pack(parts)}
        if "tag" in vars(type(value)) and dataclasses.is_dataclass(value):
            tag = vars(type(value))["tag"]
            # By name, since a class may be defined again, as by a reload or by `slots=True`.
            if (holder := full_name(Stored.classes.get(tag, object))) != full_name(type(value)):
                raise DragomanError(
                    f"A {type(value).__qualname__} cannot be stored in a model, as its tag "
                    f"'{tag}' does not lead to it, but to {holder}. Its plugin should give it a "
                    'tag of its own: class Mine(Stored, tag="my_package.mine").'
                )
            fields = {name: self.pack(item) for name, item in public_fields(value).items()}
            return {"type": tag, "fields": fields}
        raise DragomanError(
            f"A {type(value).__qualname__} cannot be stored in a model. Its plugin should make "
            "it a dataclass that derives from dragoman.stored.Stored, with a tag; or a list, a "
            "dict, a NumPy array or a scipy.sparse.csr_array."
        )


class UnknownTag(Exception):
    """No module that is imported defines the class of this tag."""


@dataclasses.dataclass(eq=False)
class Record:
    """A stored object that is not built yet, as its class may have other fields by now."""

    tag: str
    fields: Fields


def unpack(
    root: Any,
    objects: list[dict[str, Any]],
    load_array: Callable[[str], np.ndarray],
    upgrade: Callable[[list[Record]], None] | None = None,
    restore: Callable[[str], Any] = restored,
) -> Any:
    """Rebuild what `Packer` packed. `load_array` reads an array by its file name.

    `upgrade` may change the objects before they are built. `restore` fills in a secret.
    """
    unpacked: list[Any] = []

    def resolve(value: Any) -> Any:
        if isinstance(value, list):
            return [resolve(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "object" in value:
            return unpacked[value["object"]]
        if "secret" in value:
            return restore(value["secret"])
        return {key: resolve(item) for key, item in value["dict"].items()}

    for number, entry in enumerate(objects):
        if entry["type"] == "array":
            with NUMPY_LOAD_LOCK:
                unpacked.append(np.asarray(load_array(f"{number}.npy")))
        elif entry["type"] == "csr":
            *arrays, shape = resolve(entry["parts"])
            unpacked.append(scipy.sparse.csr_array(tuple(arrays), shape=tuple(shape)))
        elif upgrade:
            unpacked.append(Record(entry["type"], resolve({"dict": entry["fields"]})))
        else:
            unpacked.append(_class_of(entry["type"])(**resolve({"dict": entry["fields"]})))
    if not upgrade:
        return resolve(root)
    upgrade([each for each in unpacked if isinstance(each, Record)])
    return built(resolve(root))


def built(value: Any) -> Any:
    """Build the objects that the records in a value stand for. A shared one is built once."""
    objects: dict[Record, Stored] = {}

    def build(value: Any) -> Any:
        if isinstance(value, list):
            return [build(item) for item in value]
        if isinstance(value, dict):
            return {key: build(item) for key, item in value.items()}
        if not isinstance(value, Record):
            return value
        if value not in objects:
            objects[value] = _class_of(value.tag)(**build(value.fields))
        return objects[value]

    return build(value)


def _class_of(tag: str) -> type[Stored]:
    if tag not in Stored.classes:
        raise UnknownTag(tag)
    return Stored.classes[tag]
