"""The one store of results, for the engines' outputs and for the stages that runs share."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar, cast
from zipfile import ZipFile

import numpy as np

from dragoman.cache.folder import OUTPUTS, cache_dir
from dragoman.cache.keys import Unhashable, digest, identity
from dragoman.errors import DragomanError
from dragoman.files.outputs import make_private_folder, open_private
from dragoman.secrets.references import revealed
from dragoman.stored.packing import Packer, Stored, unpack

T = TypeVar("T")


@dataclass(frozen=True)
class ResultCache:
    """Results in a `folder`, a file each. With no folder, nothing is kept.

    A result is anything that a model can store, and comes back as from a stored model: a copy,
    with lists for tuples. A key is anything that JSON can hold. `setting` is a `keys.digest` of
    whatever else decides the results.

    Each file is a zip archive, whose checksums reveal one that was cut short or damaged. Such a
    result counts as missing, so runs may share a cache, or be killed.
    """

    folder: Path | None
    setting: str = ""

    @classmethod
    def of_engine(cls, name: str, engine: Any, setting: object = None) -> ResultCache:
        """Return the cache of an engine's outputs under a `setting`, which all runs share.

        An option that cannot change the outputs says so: `field(metadata={"cached": False})`.
        """
        ignored = [f.name for f in fields(engine) if not f.metadata.get("cached", True)]
        try:
            # The fields of an engine that was fitted are not options.
            hashed = engine if isinstance(engine, Stored) else identity(engine, ignored)
            return cls(cache_dir() / OUTPUTS / name, digest(hashed, setting))
        except Unhashable:
            return cls(None)

    def get(self, key: object) -> Any:
        """Return the result under this key, or None."""
        with suppress(KeyError):
            return self[key]
        return None

    def memoised(self, key: object, compute: Callable[[], T]) -> T:
        """Return the result under this key, after computing and keeping it if it is missing."""
        with suppress(KeyError):
            return cast(T, self[key])
        self[key] = result = compute()
        return result

    def __getitem__(self, key: object) -> Any:
        if not self.folder:
            raise KeyError(key)
        try:
            with ZipFile(self.folder / self._name(key)) as archive:
                root, objects = json.loads(archive.read("manifest.json"))
                return unpack(
                    root,
                    objects,
                    load_array=lambda name: np.lib.format.read_array(archive.open(name)),
                    restore=lambda text: revealed(text, "A result"),  # or it counts as missing
                )
        except Exception as error:  # damage may raise anything, in zipfile or in NumPy
            raise KeyError(key) from error

    def __setitem__(self, key: object, result: Any) -> None:
        """Keep a result, unless it cannot be stored or there is no room. The run loses nothing."""
        if not self.folder:
            return
        path, arrays = self.folder / self._name(key), dict[str, Any]()
        try:
            packer = Packer(arrays.__setitem__)
            manifest = json.dumps([packer.pack(result), packer.objects])
            make_private_folder(self.folder)
            with open_private(path) as file, ZipFile(file, "w") as archive:
                for name, array in arrays.items():
                    with archive.open(name, "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
                archive.writestr("manifest.json", manifest)
        except (DragomanError, OSError):
            with suppress(OSError):
                path.unlink()

    def _name(self, key: object) -> str:
        return hashlib.sha256(json.dumps([self.setting, key]).encode()).hexdigest()[:32] + ".zip"
