"""The one error that users are meant to see."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike

from dragoman.secrets.redaction import redacted


class DragomanError(Exception):
    """Something the user can put right. The command line prints it without a traceback."""

    def __init__(self, *args: object) -> None:
        super().__init__(*(_without_secrets(arg) for arg in args))


def _without_secrets(arg: object) -> object:
    return arg if (text := redacted(str(arg))) == str(arg) else text


class UnsupportedLanguage(DragomanError):
    """From a recogniser, a translator or a voice. A session then tries its fallback."""


class UnrecognisedSpeech(DragomanError):
    """From a recogniser that heard speech, and cannot transcribe the whole of it."""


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


def with_type(error: BaseException) -> str:
    """Another library's error on one line, after the name of its class."""
    return f"{type(error).__name__}: {' '.join(redacted(str(error)).split())}".rstrip(":. ")


@contextmanager
def secrets_removed() -> Iterator[None]:
    """Replace an exception whose traceback would show a secret. Others pass as they are."""
    try:
        yield
    except Exception as error:
        shown = "".join(traceback.format_exception(error))
        if redacted(shown) == shown:
            raise
        if isinstance(error, DragomanError) and redacted(str(error)) == str(error):
            raise error from None  # only its cause quotes the secret
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise DragomanError(f"{with_type(error)} ({frame.filename}, line {frame.lineno})") from None
