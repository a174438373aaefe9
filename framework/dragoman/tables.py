"""Rows of a CSV or TSV file, as spreadsheets and people save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dragoman.errors import DragomanError, file_error
from dragoman.files import read_lines

HEADER_WITHIN = 50  # lines
# Tab comes first so that a table of one column, where all tie, keeps the commas in its text.
_SEPARATORS = "\t,;|"
_HOW_TO_QUOTE = "Put the whole cell in quotation marks, and double any that are inside it."


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> list[tuple[int, dict[str, str]]]:
    """Each row's first line, and its cells under those of the named columns that the file has.

    Cells are stripped and in Unicode NFC. Empty rows, and titles above the header, are skipped.
    """
    lines = [line for _, line in read_lines(path)]
    table = _find_table(path, lines, required, optional)
    columns = {}
    for name in [*required, *optional]:
        if table.names.count(_key(name)) > 1:
            raise file_error(path, table.top + 1, f"two columns are named {name!r}. Rename one.")
        if _key(name) in table.names:
            columns[name] = table.names.index(_key(name))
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
        except csv.Error as error:
            problem = f"a quotation mark is misplaced or never closed. {_HOW_TO_QUOTE}"
            if "field limit" in str(error):
                problem = f"a cell has over {csv.field_size_limit():,} characters, or {problem}"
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


def _find_table(
    path: Path, lines: list[str], required: Sequence[str], optional: Sequence[str]
) -> _Table:
    """The first line, and the separator, that give the most of the wanted column names."""
    needed, welcome = set(map(_key, required)), set(map(_key, optional))
    candidates = (
        _Table(path, lines, top, separator, _names(line, separator))
        for top, line in enumerate(lines[:HEADER_WITHIN])
        for separator in _SEPARATORS
    )
    table = max(
        candidates,
        key=lambda t: (len(needed & {*t.names}), len(welcome & {*t.names}), -t.top, len(t.names)),
    )
    if missing := [name for name in required if _key(name) not in table.names]:
        raise file_error(
            path,
            table.top + 1,
            f"no column is named {' or '.join(map(repr, missing))} in {lines[table.top][:200]!r}. "
            f"The table needs a header row with these names: {', '.join(required)}.",
        )
    return table


def _names(line: str, separator: str) -> list[str]:
    start = line[: csv.field_size_limit()]
    return [_key(n) for n in next(csv.reader([start], delimiter=separator, skipinitialspace=True))]


def _key(name: str) -> str:
    """A column's name without the case and spacing that people vary: "Dialog ID", "dialog_id"."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())
