"""Parses and checks the lines of an ARPA file, as a stream."""

from __future__ import annotations

import gzip
import re
import zlib
from array import array
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader
from pathlib import Path

from dragoman.errors import DragomanError, file_error
from dragoman.files.text import read_bytes
from dragoman.ngram import EOS, MARKERS, UNK, Vocabulary

BINARY_MAGIC = b"mmap lm "
ROUNDING = 1e-3  # some tools write a certain word's log probability as a little above 0
MAX_BACKOFF = 30.0
MAX_LINE = 2**20
MAX_EXPANSION = 50  # a real LM may be of any size, but gzip packs it only some five times

_COUNT = re.compile(rb"ngram (\d{1,18}) ?= ?(\d{1,18})")
_WHOLE = "Copy or build the file again."


@dataclass
class Section:
    """The n-grams of one length, in the file's order."""

    words: array[int] = field(default_factory=lambda: array("i"))  # n for each
    log_probabilities: array[float] = field(default_factory=lambda: array("d"))
    log_backoffs: array[float] = field(default_factory=lambda: array("d"))
    lines: array[int] = field(default_factory=lambda: array("q"))


def parse(path: Path) -> tuple[Vocabulary, list[Section]]:
    """Read an ARPA file's vocabulary, and a section for each n-gram order."""
    if is_binary(path):
        problem = "this is a KenLM binary, whose n-grams cannot be listed. Give the ARPA file."
        raise file_error(path, None, problem)
    with path.open("rb") as file:
        return _Parser(path, file).parse()


def is_binary(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(BINARY_MAGIC)) == BINARY_MAGIC
    except OSError:
        read_bytes(path)  # fails in the same way, in words for the user
        raise


class _Parser:
    """Parses bytes, because only ASCII white space parts the words of an ARPA file."""

    def __init__(self, path: Path, file: BufferedReader) -> None:
        self.path, self.line, self.file = path, 0, file
        self.rows = self._rows()
        self.words = list(MARKERS)
        self.ids = {word.encode(): i for i, word in enumerate(MARKERS)} | {b"<UNK>": UNK}

    def parse(self) -> tuple[Vocabulary, list[Section]]:
        if not any(row[0].removeprefix(BOM_UTF8) == b"\\data\\" for row in self.rows):
            raise self._error("the file ends with no \\data\\ line. Give an ARPA file.")
        counts: list[int] = []
        while match := _COUNT.fullmatch(heading := b" ".join(next(self.rows, []))):
            if int(match[1]) != len(counts) + 1:
                break
            counts.append(int(match[2]))
        if not counts:
            problem = "'ngram 1=COUNT' should follow \\data\\, after a line feed."
            raise self._error(f"{problem} {_WHOLE}")
        sections = []
        for n, count in enumerate(counts, 1):
            self._expect(heading, f"\\{n}-grams:")
            section, heading = self._section(n, count)
            if n == 1 and EOS not in section.words:
                raise self._error("the 1-grams lack </s>. Build the LM with sentence markers.")
            sections.append(section)
        self._expect(heading, "\\end\\")
        return Vocabulary(self.words), sections

    def _rows(self) -> Iterator[list[bytes]]:
        packed = self.file.peek(2).startswith(b"\x1f\x8b")
        file = gzip.GzipFile(fileobj=self.file) if packed else self.file
        unpacked = allowed = 0
        try:
            for line in iter(partial(file.readline, MAX_LINE + 1), b""):
                self.line += 1
                if len(line) > MAX_LINE:
                    raise self._error(f"the line is over {MAX_LINE:,} bytes long. {_WHOLE}")
                if (unpacked := unpacked + len(line)) > allowed:
                    allowed = MAX_LINE + MAX_EXPANSION * self.file.tell()
                    if unpacked > allowed:
                        problem = f"the file unpacks to over {MAX_EXPANSION} times its size."
                        raise self._error(f"{problem} If it is sound, unpack it yourself.")
                if row := line.split():
                    yield row
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise self._error(f"the gzip file is cut short or damaged. {_WHOLE}") from None

    def _section(self, n: int, count: int) -> tuple[Section, bytes]:
        """Read the n-grams of one order, and the heading that follows them."""
        section, heading = Section(), b""
        number = self._new_word if n == 1 else self.ids.__getitem__
        for row in self.rows:
            if row[0].startswith(b"\\"):
                heading = b" ".join(row)
                break
            try:
                probability = float(row[0])
                (backoff,) = map(float, row[n + 1 :] if len(row) != n + 1 else [b"0"])
            except ValueError:
                raise self._error(
                    f"a {n}-gram's line has a log probability, {n} word(s) and perhaps a back-off "
                    f"weight, and this one does not. {_WHOLE}"
                ) from None
            if not (probability <= ROUNDING and backoff <= MAX_BACKOFF):
                raise self._error(f"the log probability or back-off is out of range. {_WHOLE}")
            try:
                section.words.extend(map(number, row[1 : n + 1]))
            except KeyError as error:
                word = error.args[0].decode(errors="replace")
                raise self._error(f"{word!r} is not among the 1-grams. {_WHOLE}") from None
            section.log_probabilities.append(probability)
            section.log_backoffs.append(backoff)
            section.lines.append(self.line)
        if (found := len(section.lines)) != count:
            what = "the section ends" if heading else "the file ends"
            raise self._error(
                f"{what} after {found:,} {n}-grams, but the header says {count:,}. {_WHOLE}"
            )
        return section, heading

    def _new_word(self, word: bytes) -> int:
        if word not in self.ids:
            self.ids[word] = len(self.words)
            try:
                self.words.append(word.decode())
            except UnicodeDecodeError:
                raise self._error("this is not UTF-8 text. Convert the file to UTF-8.") from None
        return self.ids[word]

    def _expect(self, heading: bytes, wanted: str) -> None:
        if heading != wanted.encode():
            where = "should be here" if heading else "is missing, since the file ends here"
            raise self._error(f"{wanted} {where}. {_WHOLE}")

    def _error(self, problem: str) -> DragomanError:
        return file_error(self.path, self.line, problem)
