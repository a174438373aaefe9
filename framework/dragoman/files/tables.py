"""Reads the rows of a CSV, TSV or .xlsx file, as spreadsheets and people save it."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from dragoman.errors import DragomanError, file_error, unknown
from dragoman.files.text import MAX_BYTES, decode, read_bytes
from dragoman.files.workbooks import Sheet, Unreadable, is_workbook, read_sheets

HEADER_WITHIN = 50  # lines
# What people write in a column of flags, case-folded.
YES = {"yes", "y", "true", "x", "1", "ok", "ja", "wahr", "oui", "vrai", "sí", "si", "✓", "✔"}
NO = {"", "no", "n", "false", "0", "-", "nein", "falsch", "non", "faux"}
_MAX_HEADER = 2**16  # characters; within the csv module's default limit on a cell
# Tab comes first so that a table of one column, where all tie, keeps the commas in its text.
_SEPARATORS = "\t,;|"
_HOW_TO_QUOTE = "Put the whole cell in quotation marks, and double any that are inside it."


Rows = list[tuple[int, dict[str, str]]]


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), *, sheet: str | None = None
) -> Rows:
    """Read rows as (first line, cells by column), for those named columns that the file has.

    Cells are stripped and in Unicode NFC. Empty rows, and titles above the header, are skipped.
    In a workbook a line is a row, of `sheet` or else of the first with the required columns.
    Other files ignore `sheet`.
    """
    table = open_table(path, [[name] for name in required], optional, sheet=sheet)
    if missing := [name for name in required if not table.has(name)]:
        advice = f"The table needs a header row with these names: {', '.join(required)}."
        raise table.lacks(missing, advice)
    return table.rows([*required, *filter(table.has, optional)])


def open_table(
    path: Path, required: Sequence[Sequence[str]], optional: Sequence[str], *, sheet: str | None
) -> Header:
    """Open a CSV, TSV or .xlsx file, and find its header row by the columns that are wanted.

    Each `required` column is a list of its names, the usual one first.
    """
    data, wanted = read_bytes(path), _Wanted(required, optional)
    if is_workbook(path, data):
        return _from_workbook(path, read_sheets(path, data), sheet, wanted)
    return _from_text(path, decode(path, data).removesuffix("\n").split("\n"), wanted)


@dataclass(frozen=True)
class Header:
    """An open table's header row, which tells its columns and reads the rows under them."""

    place: str
    line: int
    names: list[str]
    shown: str
    read: Callable[[dict[str, int]], Rows]

    def has(self, name: str) -> bool:
        """Whether a column has this name, in any case and spacing."""
        return column_key(name) in self.names

    def index(self, name: str) -> int:
        return self.names.index(column_key(name))

    def rows(self, names: Sequence[str]) -> Rows:
        for name in names:
            if self.names.count(column_key(name)) > 1:
                raise self.error(f"two columns are named {name!r}. Rename one.")
        return self.read({name: self.index(name) for name in names})

    def lacks(self, names: Sequence[str], advice: str) -> DragomanError:
        """Make the error for a table that has none of these columns."""
        listed = " or ".join(map(repr, names))
        return self.error(f"no column is named {listed} in {self.shown[:200]!r}. {advice}")

    def error(self, problem: str) -> DragomanError:
        """Make an error that names the header's line."""
        return file_error(self.place, self.line, problem)


class _Wanted:
    """The columns that were asked for."""

    def __init__(self, required: Sequence[Sequence[str]], optional: Sequence[str]) -> None:
        self.required = [[*map(column_key, names)] for names in required]
        self.usual = {names[0] for names in self.required}
        self.optional = {*map(column_key, optional)}

    def found(self, names: list[str]) -> int:
        return sum(any(name in names for name in either) for either in self.required)

    def header(self, lines: Sequence[list[list[str]]]) -> tuple[int, int]:
        """Find the header's line, and which of its readings (lists of names) fits best."""
        ranks = []
        above = 0  # the most cells in an earlier line
        for top, readings in enumerate(lines):
            widths = [sum(map(bool, names)) for names in readings]
            for reading, (names, width) in enumerate(zip(readings, widths, strict=True)):
                usual, optional = len(self.usual & {*names}), len(self.optional & {*names})
                # "message" may be a cell of data, but then the rows above are as wide as its own.
                if usual or optional > 1 or width > above:
                    fit = self.found(names), usual + optional, usual or width > 1
                    ranks.append((*fit, -top, len(names), -reading))
            above = max(above, *widths)
        *_, top, _, reading = max(ranks, default=(0, 0, 0))
        return -top, -reading


def _from_workbook(path: Path, sheets: list[Sheet], name: str | None, wanted: _Wanted) -> Header:
    named = [
        sheet for sheet in sheets if name is None or column_key(sheet.name) == column_key(name)
    ]
    if not named:
        raise unknown(f"sheet in {path}:", str(name), (sheet.name for sheet in sheets))

    def fit(header: Header) -> tuple[int, bool, bool]:
        return wanted.found(header.names), wanted.usual <= {*header.names}, bool(header.names)

    return max((_sheet_header(path, sheet, wanted) for sheet in named), key=fit)


def _sheet_header(path: Path, sheet: Sheet, wanted: _Wanted) -> Header:
    rows = [
        (line, [c if isinstance(c := cells.get(i), str) else "" for i in range(max(cells) + 1)])
        for line, cells in islice(sheet.rows.items(), HEADER_WITHIN)
    ] or [(1, [])]
    top, titles = rows[wanted.header([[[*map(column_key, cells)]] for _, cells in rows])[0]]
    place = f"{path}, sheet {sheet.name!r}"
    read = partial(_sheet_rows, place, sheet, top)
    return Header(place, top, [*map(column_key, titles)], ", ".join(titles), read)


def _sheet_rows(place: str, sheet: Sheet, top: int, columns: dict[str, int]) -> Rows:
    rows = []
    for line, cells in sheet.rows.items():
        if line > top and (cells != sheet.rows[top] or len(cells) == 1):
            row = {}
            for column, index in columns.items():
                if isinstance(cell := cells.get(index, ""), Unreadable):
                    raise file_error(place, line, cell.problem)
                row[column] = unicodedata.normalize("NFC", cell)
            rows.append((line, row))
    return rows


def _from_text(path: Path, lines: list[str], wanted: _Wanted) -> Header:
    readings = [[_names(line, s) for s in _SEPARATORS] for line in lines[:HEADER_WITHIN]]
    top, reading = wanted.header(readings)
    table = _Table(path, lines, top, _SEPARATORS[reading], readings[top][reading])
    return Header(str(path), top + 1, table.names, lines[top], table.read)


@dataclass(frozen=True)
class _Table:
    path: Path
    lines: list[str]
    top: int  # the header's index in `lines`
    separator: str
    names: list[str]

    def read(self, columns: dict[str, int]) -> Rows:
        # The limit belongs to the whole process, and by default refuses a long utterance.
        limit = csv.field_size_limit(MAX_BYTES)
        try:
            return [
                (line, {k: cells[i] for k, i in columns.items()}) for line, cells in self._rows()
            ]
        finally:
            csv.field_size_limit(limit)

    def _rows(self) -> list[tuple[int, list[str]]]:
        # Spreadsheets quote a TSV's cells; most other programs leave quotation marks as text.
        may_be_bare = self.separator == "\t" and '"' not in self.lines[self.top]
        failures = []
        for quoted in [True, False] if may_be_bare else [True]:
            rows: list[tuple[int, list[str]]] = []
            try:
                rows.extend(self._parse(quoted))
                return rows
            except DragomanError as error:
                failures.append((len(rows), error))
        # The reading that got further is likelier to be the one that was meant.
        raise max(failures, key=lambda failure: failure[0])[1]

    def _parse(self, quoted: bool) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            (line + "\n" for line in self.lines[self.top + 1 :]),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        named = max(i for i, name in enumerate(self.names, 1) if name)
        first = self.top + 2
        try:
            for row in reader:
                last = self.top + 1 + reader.line_num
                if len(self.names) == 1:  # so there is nothing to separate
                    row = [self.separator.join(row)]
                cells = [unicodedata.normalize("NFC", cell.strip()) for cell in row]
                if last > first and self._joins_rows(first, last, cells, named):
                    problem = f"a quotation mark here joins the rows down to line {last}."
                    raise file_error(self.path, first, f"{problem} {_HOW_TO_QUOTE}")
                # Files that were joined end to end repeat their header.
                repeated = self.lines[first - 1] == self.lines[self.top] and named > 1
                if any(cells) and not repeated:
                    if not named <= len(cells) <= len(self.names) or any(cells[named:]):
                        raise self._ragged(first, len(cells), named)
                    yield first, cells
                first = last + 1
        except csv.Error:
            problem = f"a quotation mark is misplaced or never closed. {_HOW_TO_QUOTE}"
            raise file_error(self.path, first, problem) from None

    def _joins_rows(self, first: int, last: int, cells: list[str], width: int) -> bool:
        """Whether a row that runs over lines is likelier to be several, and a stray quote."""
        opening = self.lines[last - 1].partition(self.separator)[0]
        # The last turn of a dialog in a cell may have commas, but it does not open as a row does.
        spoken = re.search(": |：", opening) and not re.search("[:：\n]", cells[0])
        return not spoken and self._is_row(first, width) and self._is_row(last, width)

    def _is_row(self, line: int, width: int) -> bool:
        """Whether a line has separators enough for a row. Prose has a space after its commas."""
        padded = self.separator == "\t" or f"{self.separator} " in self.lines[self.top]
        pattern = re.escape(self.separator) + ("" if padded else "(?! )")
        text = self.lines[line - 1].removesuffix(self.separator * (len(self.names) - width))
        return len(re.findall(pattern, text)) >= width - 1 > 0

    def _ragged(self, line: int, cells: int, named: int) -> DragomanError:
        return file_error(
            self.path,
            line,
            f"the header names {named} columns, but this row has {cells}. Give it a cell for each, "
            f"and put quotation marks around any that holds {self.separator!r} or a line break.",
        )


def _names(line: str, separator: str) -> list[str]:
    start = line[:_MAX_HEADER]
    return [
        column_key(n) for n in next(csv.reader([start], delimiter=separator, skipinitialspace=True))
    ]


def column_key(name: str) -> str:
    """Reduce a column's name to what its spellings share: "Dialog ID" and "dialog_id"."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())
