"""Rows of a CSV, TSV or .xlsx file, as spreadsheets and people save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dragoman.errors import DragomanError, file_error, unknown
from dragoman.files import MAX_BYTES, decode, read_bytes
from dragoman.workbooks import Sheet, Unreadable, is_workbook, read_sheets

HEADER_WITHIN = 50  # lines
_LONGEST_HEADER = 2**17  # characters
# Tab comes first so that a table of one column, where all tie, keeps the commas in its text.
_SEPARATORS = "\t,;|"
_HOW_TO_QUOTE = "Put the whole cell in quotation marks, and double any that are inside it."


Rows = list[tuple[int, dict[str, str]]]


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), *, sheet: str | None = None
) -> Rows:
    """Each row's first line, and its cells under those of the named columns that the file has.

    Cells are stripped and in Unicode NFC. Empty rows, and titles above the header, are skipped.
    In a workbook a line is a row, of `sheet` or else of the first with the required columns.
    Other files ignore `sheet`.
    """
    data, wanted = read_bytes(path), _Wanted(required, optional)
    if is_workbook(path, data):
        return _from_workbook(path, read_sheets(path, data), sheet, wanted)
    # The limit belongs to the whole process, and by default refuses a long utterance.
    limit = csv.field_size_limit(MAX_BYTES)
    try:
        return _from_text(path, decode(path, data).removesuffix("\n").split("\n"), wanted)
    finally:
        csv.field_size_limit(limit)


@dataclass(frozen=True)
class _Wanted:
    """The columns that were asked for. A header is a list of names, each put through `_key`."""

    required: Sequence[str]
    optional: Sequence[str]

    def found(self, header: list[str]) -> tuple[int, ...]:
        """How many of the required columns it has, and how many of the optional."""
        return tuple(sum(_key(n) in header for n in ns) for ns in (self.required, self.optional))

    def missing(self, header: list[str]) -> list[str]:
        return [name for name in self.required if _key(name) not in header]

    def columns(self, place: str, line: int, header: list[str], shown: str) -> dict[str, int]:
        if missing := self.missing(header):
            raise file_error(
                place,
                line,
                f"no column is named {' or '.join(map(repr, missing))} in {shown[:200]!r}. "
                f"The table needs a header row with these names: {', '.join(self.required)}.",
            )
        names = [name for name in [*self.required, *self.optional] if _key(name) in header]
        for name in names:
            if header.count(_key(name)) > 1:
                raise file_error(place, line, f"two columns are named {name!r}. Rename one.")
        return {name: header.index(_key(name)) for name in names}


def _from_workbook(path: Path, sheets: list[Sheet], name: str | None, wanted: _Wanted) -> Rows:
    named = [sheet for sheet in sheets if name is None or _key(sheet.name) == _key(name)]
    if not named:
        raise unknown(f"sheet in {path}:", str(name), (sheet.name for sheet in sheets))
    sheet, top, titles = max(
        ((sheet, *_sheet_header(sheet, wanted)) for sheet in named),
        key=lambda found: (-len(wanted.missing([*map(_key, found[2])])), bool(found[2])),
    )
    place = f"{path}, sheet {sheet.name!r}"
    columns = wanted.columns(place, top, [*map(_key, titles)], ", ".join(titles))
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


def _sheet_header(sheet: Sheet, wanted: _Wanted) -> tuple[int, list[str]]:
    """The first row that has the most of the wanted column names: its number and its cells."""
    candidates = (
        (line, [c if isinstance(c := cells.get(i), str) else "" for i in range(max(cells) + 1)])
        for line, cells in islice(sheet.rows.items(), HEADER_WITHIN)
    )
    return max(candidates, key=lambda row: wanted.found([*map(_key, row[1])]), default=(1, []))


def _from_text(path: Path, lines: list[str], wanted: _Wanted) -> Rows:
    """The header is the first line that, with some separator, has the most of the wanted names."""
    candidates = (
        _Table(path, lines, top, separator, _names(line, separator))
        for top, line in enumerate(lines[:HEADER_WITHIN])
        for separator in _SEPARATORS
    )
    table = max(candidates, key=lambda t: (*wanted.found(t.names), -t.top, len(t.names)))
    columns = wanted.columns(str(path), table.top + 1, table.names, lines[table.top])
    return [(line, {name: cells[i] for name, i in columns.items()}) for line, cells in table.rows()]


@dataclass(frozen=True)
class _Table:
    path: Path
    lines: list[str]
    top: int  # the header's index in `lines`
    separator: str
    names: list[str]

    def rows(self) -> list[tuple[int, list[str]]]:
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
                if last > first and self._is_row(first, named) and self._is_row(last, named):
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

    def _is_row(self, line: int, width: int) -> bool:
        """Whether a line has separators enough for a row. Prose has a space after its commas."""
        padded = self.separator == "\t" or f"{self.separator} " in self.lines[self.top]
        pattern = re.escape(self.separator) + ("" if padded else "(?! )")
        return len(re.findall(pattern, self.lines[line - 1])) >= width - 1 > 0

    def _ragged(self, line: int, cells: int, named: int) -> DragomanError:
        return file_error(
            self.path,
            line,
            f"the header names {named} columns, but this row has {cells}. Give it a cell for each, "
            f"and put quotation marks around any that holds {self.separator!r} or a line break.",
        )


def _names(line: str, separator: str) -> list[str]:
    start = line[:_LONGEST_HEADER]
    return [_key(n) for n in next(csv.reader([start], delimiter=separator, skipinitialspace=True))]


def _key(name: str) -> str:
    """A column's name without the case and spacing that people vary: "Dialog ID", "dialog_id"."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())
