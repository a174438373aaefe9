"""The cache of an engine's outputs, for callers that pack them as bytes."""

from typing import Any, Self

import numpy as np

from dragoman.cache.entries import Cache


class DiskCache:
    def __init__(self, name: str, plugins: list[Any], setting: object) -> None:
        self._cache = Cache.of_engine(name, plugins[0], [plugins[1:], setting])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def get(self, key: object) -> bytes | None:
        return None if (found := self._cache.get(key)) is None else found.tobytes()

    def put(self, key: object, value: bytes) -> None:
        self._cache[key] = np.frombuffer(value, np.uint8)
