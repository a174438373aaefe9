"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class DragomanError(Exception):
    """Something the user can put right. The command line prints it without a traceback."""


class UnsupportedLanguage(DragomanError):
    """From a recogniser, a translator or a voice. A session then tries its fallback."""


class DamagedModel(DragomanError):
    """A stored model that nothing can open, and that a run may therefore replace."""


def file_error(path: str | PathLike[str], line: int | None, problem: str) -> DragomanError:
    """An error about a file. `problem` says what is wrong and what to do about it."""
    return DragomanError(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


def unwritable(path: str | PathLike[str], error: OSError, remedy: str) -> DragomanError:
    """`remedy` follows "Fix that,"."""
    problem = f"cannot write here ({error.strerror or error}). Fix that, {remedy}."
    return file_error(path, None, problem)


def unknown(what: str, name: str, valid: Iterable[str]) -> DragomanError:
    """An error for a name that does not exist, with the nearest one that does."""
    choices = sorted(valid)
    nearest = get_close_matches(name, choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return DragomanError(
        f"Unknown {what} '{name}'.{hint} Choices: {', '.join(choices) or 'there are none'}."
    )


def gist(error: BaseException) -> str:
    """Another library's error, short enough to quote in ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
