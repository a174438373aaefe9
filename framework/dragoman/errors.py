"""The errors that users see, and helpers that word them."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike

from dragoman.cancellation import stop_if_cancelled
from dragoman.redaction import redacted

__all__ = [
    "DragomanError",
    "UnrecognisedSpeech",
    "UnspeakableText",
    "UnsupportedLanguage",
    "file_error",
    "gist",
    "unknown",
]


class DragomanError(Exception):
    """An error that the user can fix. The command line prints it without a traceback."""

    def __init__(self, *args: object) -> None:
        super().__init__(*(_without_secrets(arg) for arg in args))


def _without_secrets(arg: object) -> object:
    return arg if (text := redacted(str(arg))) == str(arg) else text


class UnsupportedLanguage(DragomanError):
    """An engine does not support a language. A session then tries the fallback engine."""


class UnrecognisedSpeech(DragomanError):
    """A recogniser detected speech, but could not transcribe all of it."""


class UnspeakableText(DragomanError):
    """A voice has no sound for a sign or a letter of the text, and would leave it out."""


class DamagedModel(DragomanError):
    """A stored model cannot be opened, so a run may replace it."""


def file_error(path: str | PathLike[str], line: int | None, problem: str) -> DragomanError:
    """Return an error that names a file and, if it is known, a line.

    `problem` says what is wrong and what to do about it.
    """
    return DragomanError(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


def unwritable(path: str | PathLike[str], error: OSError, remedy: str) -> DragomanError:
    """Return an error for a failed write. `remedy` completes the sentence "Fix that, …"."""
    problem = f"cannot write here ({error.strerror or error}). Fix that, {remedy}."
    return file_error(path, None, problem)


def unknown(what: str, name: str, valid: Iterable[str]) -> DragomanError:
    """Return an error for an unknown name, with the valid names and the closest of them."""
    choices = sorted(valid)
    nearest = get_close_matches(name, choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return DragomanError(
        f"Unknown {what} '{name}'.{hint} Choices: {', '.join(choices) or 'there are none'}."
    )


def gist(error: BaseException) -> str:
    """Return the first line of another library's error, to quote in a `DragomanError`."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


def with_type(error: BaseException) -> str:
    """Return an error's class name and message on one line, with secrets redacted."""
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


@contextmanager
def engine_errors(kind: str) -> Iterator[None]:
    """Turn any exception from building or using a plugin into a `DragomanError` with no secret."""
    stop_if_cancelled()
    with secrets_removed():
        try:
            yield
        except DragomanError:
            raise
        except Exception as error:  # third-party code may raise anything
            raise DragomanError(f"The {kind} failed ({with_type(error)}).") from error
