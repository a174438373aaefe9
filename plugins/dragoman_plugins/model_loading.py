"""What the plugins that load pretrained models share."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar

from joblib import cpu_count

from dragoman import hub
from dragoman.errors import DragomanError, gist

T = TypeVar("T")
_MAX_THREADS = 4  # as by CTranslate2's default


class LoadedOnce(Generic[T]):
    """Loads each model when it is first asked for. A thread waits only for the one it needs."""

    def __init__(self, load: Callable[[str], T]) -> None:
        self._load = load
        self._models: dict[str, T] = {}
        self._locks: dict[str, Lock] = {}

    def __getitem__(self, name: str) -> T:
        with self._locks.setdefault(name, Lock()):
            if name not in self._models:
                self._models[name] = self._load(name)
            return self._models[name]


def worker_threads() -> int:
    """Give a CTranslate2 worker half of the cores, which leaves room for another.

    It is 0 if $OMP_NUM_THREADS is set, which CTranslate2 then follows.
    """
    return 0 if os.environ.get("OMP_NUM_THREADS") else min(_MAX_THREADS, cpu_count() // 2 or 1)


def pinned_option(option: str, model: str) -> dict[str, Any]:
    """Give the option at the model's downloaded commit, for `pin`; {} if that changes nothing."""
    return {} if (name := hub.pinned(model)) == model else {option: name}


def check_model_names(*names: str) -> None:
    if not all(name.strip() for name in names):
        raise ValueError("model must be a name on huggingface.co, or a folder")


def read_model_json(path: Path) -> Any:
    """Parse one of a model's JSON files. It is an empty dict if there is no such file."""
    return json.loads(path.read_bytes()) if path.is_file() else {}


@contextmanager
def loading(model: str, advice: str) -> Iterator[None]:
    """Turn any error of the libraries that read a model's files into one DragomanError."""
    try:
        yield
    except DragomanError:
        raise
    except Exception as error:
        # A KeyError's message, for one, is only the key.
        is_worded = isinstance(error, OSError | RuntimeError | ValueError)
        reason = gist(error) if is_worded else f"{type(error).__name__}: {gist(error)}"
        raise DragomanError(f"The model '{model}' cannot be loaded ({reason}). {advice}") from error
