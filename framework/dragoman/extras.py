"""Imports optional dependencies."""

import importlib
from types import ModuleType

from dragoman.errors import DragomanError, gist

__all__ = ["require"]


def require(module: str, extra: str) -> ModuleType:
    """Import an optional module, or raise an error that names the Dragoman extra to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise DragomanError(
            f"This needs {module}, which cannot be imported ({gist(error)}). "
            + how_to_install(extra)
        ) from error


def how_to_install(extra: str) -> str:
    return (
        f'In Dragoman\'s folder, run: pip install ".[{extra}]". If you installed from a URL, '
        f'run: pip install "dragoman[{extra}] @ URL"'
    )
