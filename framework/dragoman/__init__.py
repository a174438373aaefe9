"""Dragoman adapts speech translation to the conversation at hand."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.hookspecs import hookimpl

if TYPE_CHECKING:
    from dragoman.experiments.runner import run
    from dragoman.runtime.model import Model, load

__all__ = ["Dialog", "DragomanError", "Model", "Turn", "Utterance", "hookimpl", "load", "run"]

# Imported on first use, so that `dragoman --help` and plugin modules stay light.
_HOMES = {"Model": "runtime.model", "load": "runtime.model", "run": "experiments.runner"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dragoman' has no attribute '{name}'")
    return getattr(import_module(f"dragoman.{_HOMES[name]}"), name)
