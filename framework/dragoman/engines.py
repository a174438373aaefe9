"""A stored model's recognisers, translators and voices. Each is built when first needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any, TypeVar

from dragoman.errors import DragomanError, UnsupportedLanguage, secrets_removed, with_type
from dragoman.registry import build

T = TypeVar("T")
CHANGEABLE = ("recognizer", "translator", "synthesizer", "fallback", "translation_lang")


def speech_config(overrides: Sequence[str] = ()) -> dict[str, Any]:
    from dragoman.config import compose_config, resolve

    return resolve(compose_config(["experiment=speech", *overrides]))


@contextmanager
def engine_errors(kind: str) -> Iterator[None]:
    """Turn any exception from building or using an engine into a `DragomanError` with no secret."""
    with secrets_removed():
        try:
            yield
        except DragomanError:
            raise
        except Exception as error:  # third-party code may raise anything
            raise DragomanError(f"The {kind} failed ({with_type(error)}).") from error


class Engines:
    """Later configs win. Where none names a recogniser or a voice, the speech preset's serves."""

    def __init__(self, configs: Sequence[Mapping[str, Any]]) -> None:
        self._configs = configs
        self._built: dict[str, list[Any]] = {}
        self._lock = Lock()

    def of(self, kind: str) -> list[Any]:
        """The plugin of this kind, and then its fallback for other languages."""
        with self._lock, engine_errors(kind):
            if kind not in self._built:
                configs = list(self._configs)
                if kind != "translator" and not any(config.get(kind) for config in configs):
                    configs.insert(0, speech_config())
                chains = configs, [config.get("fallback") or {} for config in configs]
                named = ([config[kind] for config in chain if config.get(kind)] for chain in chains)
                self._built[kind] = [build(kind, found[-1]) for found in named if found]
        return self._built[kind]

    def first(self, kind: str, use: Callable[[Any], T]) -> T:
        """`use` the first plugin of this kind that supports the language.

        Whatever goes wrong is raised as a `DragomanError`.
        """
        problem = UnsupportedLanguage(f"This model has no {kind}.")
        for plugin in self.of(kind):
            try:
                with engine_errors(kind):
                    return use(plugin)
            except UnsupportedLanguage as error:
                problem = error
        raise problem
