"""The one place that opens users' text files: plain or gzipped, with any line ending."""

import codecs
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from dragoman.errors import DragomanError, file_error

MAX_BYTES = 512 * 2**20  # after decompression
MAX_LINE = 32_000_000  # characters; generous, because a JSON array may be all on one line
MAX_DEPTH = 100  # levels of nesting, in JSON and in a workbook's XML

_TOO_DEEP = f"the JSON is nested too deeply: more than {MAX_DEPTH} levels. Flatten it."
_GAP = re.compile(r"\s*")
_DECLARED = re.compile(rb"\s*(?:<\?xml[^>]*encoding\s*=\s*.|#.*-\*-.*coding:\s*)([\w.-]+)")
_corpus_encoding: ContextVar[str | None] = ContextVar("corpus_encoding", default=None)


def suffix_of(path: Path) -> str:
    """Return a file's suffix in lower case, without any `.gz`: ".csv" for "A.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    """Return a file's name without its suffix and any `.gz`: "train" for "train.en.gz"."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def read_text(path: Path, errors: str = "strict") -> str:
    """Read and `decode` a whole file."""
    return decode(path, read_bytes(path), errors=errors)


@contextmanager
def corpus_encoding(name: str | None) -> Iterator[None]:
    """Set the encoding of the files that are read in this block, whichever reader opens them."""
    try:
        "a".encode(name := name or "UTF-8")
    except (LookupError, ValueError):
        raise DragomanError(
            f"corpus.encoding: '{name}' is no text encoding. Name one such as windows-1252."
        ) from None
    token = _corpus_encoding.set(name)
    try:
        yield
    finally:
        _corpus_encoding.reset(token)


def declared_encoding(path: Path, data: bytes) -> str:
    """Return the encoding that an XML declaration or a `-*- coding -*-` line names, or UTF-8."""
    name = found[1].decode() if (found := _DECLARED.match(data[:500])) else "UTF-8"
    try:
        # A file in UTF-16 would not have matched, so this one has been saved anew.
        return name if "<".encode(name) == b"<" else "UTF-8"
    except (LookupError, ValueError):
        problem = f"its encoding, {name}, is not known. Save it as UTF-8, and declare that."
        raise file_error(path, 1, problem) from None


def decode(path: Path, data: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    """Decode a file's bytes into text with plain newlines, refusing a blank or binary file.

    A byte-order mark decides. Without one it is `encoding`, or `corpus.encoding`, or UTF-8.
    `errors` is as in `bytes.decode`.
    """
    import webencodings

    name = encoding or _corpus_encoding.get() or "UTF-8"
    codec = webencodings.Encoding(name, codecs.lookup(name))
    try:
        text = _with_newlines(webencodings.decode(data, codec, errors)[0])
    except UnicodeDecodeError as error:
        before = _with_newlines(error.object[: error.start].decode(error.encoding, "replace"))
        raise file_error(
            path, before.count("\n") + 1, _not_text(path, name, "windows-1252")
        ) from None
    # Files that were joined end to end have a byte-order mark at each seam.
    text = text.replace("\ufeff", "")
    if (nul := text.find("\0")) >= 0:
        problem = f"there is a NUL character, so {_not_text(path, name, 'utf-16-le')}"
        raise file_error(path, _line_at(text, nul), problem)
    if not text or text.isspace():
        raise file_error(path, None, "the file is empty. Check that it was saved in full.")
    start = 0
    while len(text) - start > MAX_LINE:
        end = text.rfind("\n", start, start + MAX_LINE + 1)
        if end < 0:
            problem = f"the line has more than {MAX_LINE:,} characters. Break it into lines."
            raise file_error(path, _line_at(text, start), problem)
        start = end + 1
    return text


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line of a text file, plain or gzipped, as (number from 1, text without ending).

    Blank lines are included.
    """
    return enumerate((line[1] for line in re.finditer(r"(?!\Z)(.*)\n?", read_text(path))), 1)


def read_json(path: Path, errors: str = "strict") -> Iterator[tuple[int, Any]]:
    """Yield each record of a file of JSON Lines, or of a JSON array, as (first line, value)."""
    text = read_text(path, errors)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, in_array = 1, 0, False
    at = _after_gap(text, 0)
    while at < len(text):
        # An array is walked, and not parsed whole, so that errors can name an item's line.
        if text[at] == ("]" if in_array else "["):
            in_array, at = not in_array, _after_gap(text, at + 1)
            continue
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, end = decoder.raw_decode(text, at)
        except RecursionError:
            raise file_error(path, line, _TOO_DEEP) from None
        except ValueError as error:
            problem = f"the record that starts here is not valid JSON ({error}). Correct it."
            raise file_error(path, line, problem) from None
        if text.count("[", at, end) + text.count("{", at, end) > MAX_DEPTH and _too_deep(value):
            raise file_error(path, line, _TOO_DEEP)
        yield line, value
        at = _after_gap(text, end)
        if text.startswith(",", at):
            at = _after_gap(text, at + 1)
    if in_array:
        raise file_error(path, line, "the array has no closing ']'. Check that the file is whole.")


def read_bytes(path: Path) -> bytes:
    """Read a whole file of up to 512 MiB, unpacked if it is gzipped, with errors for users."""
    try:
        with open(path, "rb") as file:
            # By content, because browsers unpack a download and keep its name.
            packed = file.peek(2).startswith(b"\x1f\x8b")
            data = (gzip.GzipFile(fileobj=file) if packed else file).read(MAX_BYTES + 1)
    except FileNotFoundError:
        problem = "there is no such file. Check the path."
    except (EOFError, gzip.BadGzipFile, zlib.error):
        problem = "the gzip file is cut short or damaged. Copy or compress it again."
    except OSError as error:
        problem = f"it cannot be read ({error.strerror}). Check the path and its permissions."
        if isinstance(error, IsADirectoryError):
            problem = "this is a folder. Name a file in it."
    else:
        check_size(path, len(data))
        return data
    raise file_error(path, None, problem)


def check_size(path: Path, unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_BYTES:
        problem = f"it holds more than {MAX_BYTES // 2**20} MiB of text. Use a part of it."
        raise file_error(path, None, problem)


def _not_text(path: Path, encoding: str, likely: str) -> str:
    problem = f"this is not {encoding} text. Save it as UTF-8"
    if suffix_of(path) in (".csv", ".tsv"):
        problem += " (from a spreadsheet, as 'CSV UTF-8')"
    option = f", or name its encoding, as in corpus.encoding={likely}"
    return f"{problem}{option if _corpus_encoding.get() else ''}."


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _after_gap(text: str, offset: int) -> int:
    return next(_GAP.finditer(text, offset)).end()


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        inside = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [item for items in inside for item in items if isinstance(item, (dict, list))]
    return bool(level)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key, of which `json` would silently keep the last value."""
    if len(fields := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice")
    return fields
